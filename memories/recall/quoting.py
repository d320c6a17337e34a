"""The prompt block's frame: how text is quoted inside it, and how an echo of it is recognised."""

import re

OPENING, CLOSING = "<user_memory>", "</user_memory>"

# No brackets that could spell a tag or a chat template's token, and no quote that could end ours.
HARMLESS = str.maketrans({"<": "‹", ">": "›", "＜": "‹", "＞": "›", '"': "'", "\\": "/"})
ENTRY = re.compile(r'^ *- "[^"\n]*"(?: \([^)\n]*\))? *$', re.MULTILINE)


def quoted(text: str) -> str:
    """One line of data, whatever the text holds."""
    visible = "".join(filter(str.isprintable, " ".join(text.split())))
    return f'"{visible.translate(HARMLESS)}"'


def without_prompt_blocks(text: str) -> str:
    """Bots often put the block into the user's turn, and it must not be learned from."""
    before, *blocks = text.split(OPENING)
    kept = [
        block.partition(CLOSING)[2] if CLOSING in block else ENTRY.sub("", block)
        for block in blocks
    ]
    return "".join([before, *kept]).strip() if blocks else text
