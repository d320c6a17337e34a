"""Needs GNU gettext, as changing a translation does."""

import contextlib
import gettext
import shutil
import subprocess
from io import BytesIO
from pathlib import Path

import pytest
from django.core.management import call_command

APPS = sorted(folder.parent for folder in Path(__file__).parents[2].glob("*/locale"))
CATALOGUE = Path("locale/zh_Hans/LC_MESSAGES/django.po")


def run(*command):
    return subprocess.run(command, capture_output=True, check=True).stdout


def entries(compiled):
    catalogue = gettext.GNUTranslations(BytesIO(compiled))._catalog
    return {key: text for key, text in catalogue.items() if key}


@pytest.mark.parametrize("app", APPS, ids=lambda app: app.name)
def test_the_chinese_catalogue_is_complete_and_compiled(app, tmp_path):
    assert shutil.which("msgfmt"), "Install GNU gettext to check the translations."
    copy = shutil.copytree(app, tmp_path / app.name, ignore=shutil.ignore_patterns("__pycache__"))
    with contextlib.chdir(copy):
        call_command("makemessages", locale=["zh_Hans"], extensions=["html", "py"], verbosity=0)
    for lacking in ("--untranslated", "--only-fuzzy"):
        assert run("msgattrib", lacking, "--no-obsolete", copy / CATALOGUE).decode() == ""

    current = run("msgfmt", "--check-format", "--output-file=-", app / CATALOGUE)
    assert entries((app / CATALOGUE).with_suffix(".mo").read_bytes()) == entries(current)
