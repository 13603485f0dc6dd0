"""Find the files of prose in a folder."""

from contextlib import suppress
from pathlib import Path, PureWindowsPath

from tachy_toolkit.files.folders import own_files
from tachy_toolkit.files.formats import format_of
from tachy_toolkit.files.limits import MAX_RASA_FILE
from tachy_toolkit.files.names import is_named_as_not_prose
from tachy_toolkit.files.recognising import is_facebook_export, is_rasa_json, is_rasa_markdown
from tachy_toolkit.files.records import FileError, Layout
from tachy_toolkit.files.streams import read_text, skim_text

_MARKED_UP = ("markdown", "html", "json")


def find_files(folder: Path, layout: Layout | None = None) -> list[Path]:
    """The files of known formats below a folder, without links, what .gitignore lists, and what programs read."""
    from tachy_toolkit.files.ignoring import GitIgnores

    layout = layout or Layout()
    files = [path for path in own_files(folder, GitIgnores(folder).ignores) if _is_wanted(path, layout)]
    lookups = {name for path in files for name in _lookup_files_of(path, layout)}
    return [path for path in files if path.name not in lookups]


def _is_wanted(path: Path, layout: Layout) -> bool:
    name = format_of(path)
    if name is None or path.is_symlink() or is_named_as_not_prose(path):
        return False
    if name in _MARKED_UP and layout.format not in (None, name, "rasa"):
        return False
    if name == "json":
        return _holds_messages(path, layout)
    return True


def _holds_messages(path: Path, layout: Layout) -> bool:
    """Most JSON files are settings."""
    try:
        start = skim_text(path, layout.encoding)
    except FileError:
        return True  # opening it will name the cause
    if layout.columns:
        keys = [name.rpartition(".")[2] for names in layout.columns for name in names]
        return any(f'"{key}"'.casefold() in start.casefold() for key in keys)
    return layout.format == "json" or is_rasa_json(start) or is_facebook_export(start)


def _lookup_files_of(path: Path, layout: Layout) -> list[str]:
    """Rasa's lookups stay as typed, like the annotated values that they list, also in files of their own."""
    if format_of(path) not in ("markdown", "json"):
        return []
    with suppress(FileError):  # opening it will name the cause
        start = skim_text(path, layout.encoding)
        if is_rasa_markdown(start) or is_rasa_json(start):
            from tachy_toolkit.files.rasa import read_items

            items = read_items(read_text(path, layout.encoding, MAX_RASA_FILE), str(path))
            return [PureWindowsPath(file.name).name for item in items for file in item.files]
    return []
