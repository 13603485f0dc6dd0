"""Add Rasa's NLU data to a dataset, from a file or a whole project."""

from collections.abc import Iterable
from pathlib import Path

from tachy_toolkit.files import FileError, NotRasaError, format_of, read_text
from tachy_toolkit.files.folders import own_files
from tachy_toolkit.files.limits import MAX_RASA_FILE
from tachy_toolkit.files.rasa import Item, read_items
from tachy_toolkit.files.rasa.items import LookupFile
from tachy_toolkit.files.recognising import has_nlu_key, is_rasa_json, is_rasa_markdown
from tachy_toolkit.files.streams import skim_text
from tachy_toolkit.labelled.examples import Dataset
from tachy_toolkit.patterns import PatternError, UserPattern

_RECOGNISERS = {"rasa": has_nlu_key, "markdown": is_rasa_markdown, "json": is_rasa_json}
_PROJECT_MARKERS = ("domain.y*ml", "domain", "config.y*ml", "endpoints.y*ml", ".rasa", "data/nlu*")
_NOT_FOR_TRAINING = ("test", "tests", "e2e_tests", "models", "results", "train_test_split")
_LOOKUP_LEVELS = 4  # of folders above an NLU file, among which is the project's


def is_project(folder: Path) -> bool:
    return any(any(folder.glob(marker)) for marker in _PROJECT_MARKERS)


def read_project(folder: Path, encoding: str, dataset: Dataset) -> bool:
    """Read `data/`, as `rasa train` does, or else the rest of the project. False if it has no NLU data."""
    data = folder / "data"
    if data.is_dir() and _read_all(own_files(data), encoding, dataset):
        return True
    others = [path for path in own_files(folder) if path.relative_to(folder).parts[0] not in _NOT_FOR_TRAINING]
    return _read_all(others, encoding, dataset)


def _read_all(paths: Iterable[Path], encoding: str, dataset: Dataset) -> bool:
    were_read = [read_if_nlu_data(path, encoding, dataset) for path in paths]
    return any(were_read)


def read_if_nlu_data(path: Path, encoding: str, dataset: Dataset) -> bool:
    """Stories, rules, the domain and a README are not NLU data, and may be in any encoding."""
    recognise = _RECOGNISERS.get(format_of(path) or "")
    if recognise is None or not recognise(skim_text(path, encoding)):
        return False
    try:
        read_file(path, encoding, dataset)
    except NotRasaError:  # endpoints.yml has a key `nlu` too
        return False
    return True


def read_file(path: Path, encoding: str, dataset: Dataset) -> None:
    items = read_items(read_text(path, encoding, MAX_RASA_FILE), str(path))
    dataset.files.append(path)
    for item in items:
        _add_examples(item, path, dataset)
        for lookup_file in item.files:
            _add_lookup_file(item.name, lookup_file, path, encoding, dataset)


def _add_examples(item: Item, path: Path, dataset: Dataset) -> None:
    for example in item.examples:
        place = f"{path}:{example.place}"
        if example.problem:
            dataset.reject(place, example.problem)
        elif example.place in item.slots:
            dataset.add(place, example.text, item.name, item.slots[example.place])
        elif item.kind == "intent":
            dataset.add_marked(place, example.text, item.name)
        elif item.kind == "synonym":
            dataset.synonyms[example.text] = item.name
        elif item.kind == "lookup":
            dataset.lookups[item.name].append(example.text)
        else:
            try:
                dataset.regexes.append((item.name, UserPattern(example.text).source))
            except PatternError as error:
                dataset.reject(place, str(error))


def _add_lookup_file(name: str, lookup_file: LookupFile, path: Path, encoding: str, dataset: Dataset) -> None:
    """Rasa looks for it from the project's folder, which is one of those above the NLU file."""
    place = f"{path}:{lookup_file.place}"
    relative = lookup_file.name.replace("\\", "/")
    candidates = [folder / relative for folder in path.absolute().parents[:_LOOKUP_LEVELS]]
    try:
        found = [candidate for candidate in candidates if candidate.is_file()]
        if not found:
            raise FileError(f"the lookup's file {lookup_file.name!r} is missing")
        lines = read_text(found[0], encoding).split("\n")
    except (FileError, OSError) as error:
        dataset.reject(place, str(error))
        return
    dataset.files.append(found[0])
    dataset.lookups[name] += [line.strip() for line in lines if line.strip()]
