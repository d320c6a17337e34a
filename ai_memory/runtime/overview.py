"""`ai-memory --help`. It reads the commands' source, since importing them takes seconds."""

import ast
import textwrap
from pathlib import Path

import django

PROJECT = Path(__file__).parents[2]
APPS = ["ai_memory", "accounts", "memories", "profiles", "review", "transfer"]
COMMANDS = "management/commands/[!_]*.py"


def overview() -> str:
    ours = {file.stem: _summary(file) for app in APPS for file in (PROJECT / app).glob(COMMANDS)}
    djangos = sorted(file.stem for file in Path(django.__path__[0], "core").glob(COMMANDS))
    names = sorted(ours, key=lambda name: (name != "serve", name))
    width = max(map(len, names))
    return "\n".join(
        [
            "Usage: ai-memory COMMAND [options]\n",
            "Long-term memory for chatbots.\n",
            "Commands:",
            *(f"  {name:{width}}  {ours[name]}" for name in names),
            "\nDjango's commands work too:",
            textwrap.indent(textwrap.fill(", ".join(djangos), 78), "  "),
            "\n`ai-memory COMMAND --help` describes one.",
        ]
    )


def _summary(file: Path) -> str:
    """The first sentence of the command's `help`."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        match node:
            case ast.Assign(targets=[ast.Name(id="help")], value=ast.Constant(value=str(text))):
                return text.partition(". ")[0].rstrip(".")
    return ""
