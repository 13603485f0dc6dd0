"""Write a fitted folder's `tachy.toml`. What its owner has edited there survives fitting again."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

import tomlkit

from tachy import Config

CONFIGURATION = "tachy.toml"


def write_configuration(folder: Path, short_forms: Mapping[str, str], earlier_forms: Mapping[str, str]) -> None:
    """`earlier_forms` are those that the last fit wrote. One that now differs, or is gone, was the owner's choice."""
    path = folder / CONFIGURATION
    if path.exists():
        Config.read(path)  # names the fault in a file that cannot be read
        text = path.read_text(encoding="utf-8-sig")
    else:
        text = _template(CONFIGURATION)
        earlier_forms = {}
    document = tomlkit.parse(text)
    table = document.setdefault("spelling", {}).setdefault("short_forms", {})
    for form in sorted({*short_forms, *earlier_forms}):
        if table.get(form) != earlier_forms.get(form):
            continue
        if form in short_forms:
            table[form] = short_forms[form]
        else:
            del table[form]
    path.write_text(tomlkit.dumps(document), encoding="utf-8")


def turn_on_conversations(folder: Path) -> None:
    with (folder / CONFIGURATION).open("a", encoding="utf-8") as file:
        file.write("\n" + _template("conversations.toml"))


def _template(name: str) -> str:
    return files("tachy_fit").joinpath("data", name).read_text(encoding="utf-8")
