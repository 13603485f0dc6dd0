"""Read labelled messages from a file or a folder, in any of the forms in docs/examples.md."""

from pathlib import Path

from tachy_toolkit.files import FileError, Layout, NoColumnError, format_of
from tachy_toolkit.files.folders import own_files
from tachy_toolkit.labelled import parallel, rasa, tables
from tachy_toolkit.labelled.examples import Dataset, Example
from tachy_toolkit.terminal import counted, warn

__all__ = ["Dataset", "Example", "UnlabelledError", "read_dataset"]

SHOWN_PROBLEMS = 20
_PROSE_FORMATS = ("text", "html", None)
_DOCUMENT_FORMATS = ("rasa", "markdown", "json")  # in a folder, only Rasa's NLU data among these is read


class UnlabelledError(FileError):
    """A file has no intents at all, as a list of words has none."""


def read_dataset(
    data: Path, layout: Layout | None = None, *, skip_bad: bool = False, needs_examples: bool = True
) -> Dataset:
    """Bad rows are an error that names each by file and line, or with `skip_bad` a warning.

    Without `needs_examples`, data that has only synonyms, lookups or regexes will do.
    """
    dataset = Dataset()
    layout = layout or Layout()
    parallel_folder = parallel.folder_of(data)
    if parallel_folder:
        parallel.read_folder(parallel_folder, layout.encoding, dataset)
    elif data.is_dir():
        _read_folder(data, layout, dataset)
    else:
        _read_named_file(data, layout, dataset)
    _report_problems(dataset.problems, skip_bad=skip_bad)
    has_tables = dataset.synonyms or dataset.lookups or dataset.regexes
    if not dataset.examples and (needs_examples or not has_tables):
        raise FileError(f"{data} holds no examples")
    return dataset


def _read_named_file(path: Path, layout: Layout, dataset: Dataset) -> None:
    try:
        is_labelled = _read_file(path, layout, dataset)
    except NoColumnError as error:
        raise UnlabelledError(str(error)) from error
    if not is_labelled:
        forms = "Rasa's nlu.yml, nlu.md or JSON, JSON Lines, a table or a seq.in folder"
        raise UnlabelledError(f"{path} has no intents; give {forms}")


def _read_folder(folder: Path, layout: Layout, dataset: Dataset) -> None:
    if rasa.is_project(folder) and rasa.read_project(folder, layout.encoding, dataset):
        return
    unlabelled: list[NoColumnError] = []
    has_rasa_data = False
    for path in own_files(folder):
        if format_of(path) in _PROSE_FORMATS:
            continue
        if rasa.read_if_nlu_data(path, layout.encoding, dataset):
            has_rasa_data = True
        elif format_of(path) not in _DOCUMENT_FORMATS:
            try:
                _read_file(path, layout, dataset)
            except NoColumnError as error:
                unlabelled.append(error)
    # A bot keeps tables for its actions beside its examples. Anywhere else, such a table is a mistake.
    for problem in unlabelled:
        if not has_rasa_data:
            raise problem
        warn(f"Passed over {problem}")


def _read_file(path: Path, layout: Layout, dataset: Dataset) -> bool:
    """False if its format has no place for an intent."""
    format_name = layout.format or format_of(path)
    if format_name in _PROSE_FORMATS:
        return False
    if format_name == "rasa":
        rasa.read_file(path, layout.encoding, dataset)
        return True
    if format_name in _DOCUMENT_FORMATS and rasa.read_if_nlu_data(path, layout.encoding, dataset):
        return True
    if format_name == "markdown":
        return False
    if format_name in ("json", "jsonl"):
        tables.read_json_rows(path, layout, dataset)
    else:
        tables.read_table(path, layout, dataset)
    return True


def _report_problems(problems: list[str], *, skip_bad: bool) -> None:
    if problems and not skip_bad:
        shown = "".join(f"\n  {problem}" for problem in problems[:SHOWN_PROBLEMS])
        raise FileError(f"{counted(len(problems), 'bad row')}; fix them, or give --skip-bad-rows:{shown}")
    for problem in problems:
        warn(f"Skipped {problem}")
