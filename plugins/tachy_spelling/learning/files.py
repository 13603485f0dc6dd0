"""Read a user's vocabulary: a saved one, labelled examples, a word list, or a file of sentences."""

import json
from pathlib import Path

from tachy_spelling.learning.counting import learn_vocabulary
from tachy_spelling.model import SpellingModel
from tachy_spelling.vocabulary import FORMAT_KEY, Vocabulary
from tachy_toolkit.files import FileError, read_text
from tachy_toolkit.labelled.datasets import Dataset, Example, UnlabelledError, read_dataset

LONGEST_ENTRY = 2  # words; a file of mostly longer lines holds sentences


def read_vocabulary(path: Path, model: SpellingModel) -> Vocabulary:
    if path.suffix.lower() == ".json":
        text = read_text(path)
        if f'"{FORMAT_KEY}"' in text:
            return _saved(text, path)
    try:
        dataset = read_dataset(path, needs_examples=False)
    except UnlabelledError:
        dataset = _of_lines(read_text(path).splitlines())
    return learn_vocabulary(dataset, model=model)


def _saved(text: str, path: Path) -> Vocabulary:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise FileError(f"{path} is damaged: it is not valid JSON ({error})") from error
    if not isinstance(content, dict):
        raise FileError(f"{path} is damaged: it must hold one JSON object")
    return Vocabulary.from_dict(content, str(path))


def _of_lines(lines: list[str]) -> Dataset:
    """Each short entry of a list is meant as it stands. Sentences are examples, and may have typos."""
    lines = [line.strip() for line in lines if line.strip()]
    entries = [line for line in lines if len(line.split()) <= LONGEST_ENTRY]
    is_list = 2 * len(entries) >= len(lines)
    dataset = Dataset()
    for line in lines:
        if is_list and len(line.split()) <= LONGEST_ENTRY:
            dataset.lookups[""].append(line)
        else:
            dataset.examples.append(Example(line, "", []))
    return dataset
