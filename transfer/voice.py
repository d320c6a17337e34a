"""Other assistants list what they know as "You live in Oslo". In a prompt, "you" is the bot."""

import re

from memories.language.clauses import ENCLOSED
from memories.language.folding import fold
from memories.models import HoldReason
from memories.writing.local.sensitivity import sensitivities

# "You" opens the line, or follows a label or a time. An order is meant for the bot.
ADDRESSED = re.compile(
    r"(?P<lead>|[^:,]{1,40}[:,] ?|(?:in|on|at|since|last|every|\w+ly) (?:\w+ ){0,2}"
    r"|[\d去今前每目现最平][^你您]{0,7}[年月日天周前在近时])"
    r"(?:your?\b|[你您](?!好[,!]))"
    r"(?!(?: \w+)? (?:should|must|shall)\b| are to\b|要(?![求去])|应该|必须|不要|不准|不许|别)",
    re.ASCII,
)
SPEAKER = re.compile(r"\b(?:i|me|my|the user|^user)\b|(?<!自)我|^该?用户", re.ASCII)
# Only after these is "me" surely the other assistant.
WISH = re.compile(
    r"you(?:'d|'ve| would| have| don't| do not)? (?:want|prefer|like|ask|told|expect|mention)"
    r"|[你您]不?(?:希望|喜欢|想|让|要求|告诉)"
)
BEFORE_SUBJECT = re.compile(
    r"(?:^|[^\w\s]|\d|\b(?:and|but|so|that|when|where|what|which|who|how|because|if|while|since"
    r"|before|after|until|although|said|mentioned|me|think|feel))\s*$"
)
AFTER_SUBJECT = re.compile(
    r" (?:have|had|do|don't|did|can|will|would|like|love|live|work|use|know|want|need|own|met)\b"
)
TURNS = {
    **{"you are": "I am", "you aren't": "I am not", "you were": "I was", "you weren't": "I wasn't"},
    **{"you're": "I'm", "you've": "I've", "you'd": "I'd", "you'll": "I'll", "you": "I"},
    **{"your": "my", "yours": "mine", "yourself": "myself"},
    **{"i am": "you are", "i'm": "you're", "i": "you", "me": "you", "my": "your"},
}
PRONOUN = re.compile(
    rf"{ENCLOSED.pattern}|(?P<en>\b(?:{'|'.join(sorted(TURNS, key=len, reverse=True))})\b)"
    r"|(?P<zh>(?<!迷)[你您]|(?<!自)我(?!们))",
    re.ASCII,
)


def in_users_voice(line: str) -> str:
    """A masked line, in the first person if its "you" is the user."""
    folded = fold(line)
    found = ADDRESSED.match(folded)
    if not found or SPEAKER.search(found["lead"]):
        return line
    subject = found.end("lead")
    if SPEAKER.search(ENCLOSED.sub("", folded)) and not WISH.match(folded, subject):
        return line
    if sensitivities([line]) == [HoldReason.INSTRUCTION]:  # turned, it might escape its hold
        return line
    for word in reversed([*PRONOUN.finditer(folded)]):
        line = line[: word.start()] + _turned(word, line, subject) + line[word.end() :]
    return re.sub(r"^(I (?!and )[^.;]* (?:and|but)) are\b", r"\1 am", line)


def _turned(word: re.Match[str], line: str, subject: int) -> str:
    written, before = line[word.start() : word.end()], word.string[: word.start()]
    if word["zh"]:
        return "你" if word["zh"] == "我" else "我"
    opens = word.start() == subject or before.rstrip().endswith((".", "!", "?", ":"))
    is_capital = written[0].isupper()
    if not word["en"] or (is_capital and not opens and written[0] != "I"):
        return written  # a quotation, or a title such as Fix You
    is_subject = (
        opens or BEFORE_SUBJECT.search(before) or AFTER_SUBJECT.match(word.string, word.end())
    )
    turned = "me" if word["en"] == "you" and not is_subject else TURNS[word["en"]]
    return turned[0].upper() + turned[1:] if is_capital and opens else turned
