"""What a model was made from. `write_folder` puts whatever is being recorded into the manifest."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class _Recording:
    seed: int
    data: dict[str, str] = field(default_factory=dict)  # each file's name and checksum
    pretrained: set[str] = field(default_factory=set)


_recordings: list[_Recording] = []


@contextmanager
def recording(seed: int, data: Iterable[Path] = (), pretrained: Iterable[str | Path] = ()) -> Iterator[None]:
    """Every model written inside this block names this seed, these files or folders, and these pretrained models."""
    _recordings.append(_Recording(seed))
    try:
        for path in data:
            record_data(path)
        for model in pretrained:
            record_pretrained(model)
        yield
    finally:
        _recordings.pop()


def record_data(path: Path) -> Path:
    """Note a file, or every file in a folder, and give the path back. Outside `recording` it does nothing."""
    if _recordings:
        _recordings[-1].data |= _checksums(path)
    return path


def record_pretrained(model: str | Path) -> str:
    """Note a Hugging Face model's name or folder, and give it back for `from_pretrained`."""
    if _recordings:
        _recordings[-1].pretrained.add(str(model))
    return str(model)


def recorded() -> dict[str, Any] | None:
    """The manifest's `provenance`. It holds no absolute path."""
    if not _recordings:
        return None
    current = _recordings[-1]
    revisions = dict(_revision(model) for model in sorted(current.pretrained))
    return {"seed": current.seed, "data": dict(sorted(current.data.items())), "pretrained": revisions}


def checksum(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"


def _checksums(path: Path) -> dict[str, str]:
    """A folder's files are named from the folder on. A pipe is left out, since reading would empty it."""
    if path.is_file():
        return {path.name: file_checksum(path)}
    folder = path.resolve()
    checksums = {}
    for file in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith((".", "__pycache__")) for part in file.relative_to(folder).parts)
        if file.is_file() and not is_hidden:
            checksums[file.relative_to(folder.parent).as_posix()] = file_checksum(file)
    return checksums


def _revision(model: str) -> tuple[str, str | None]:
    """A folder's name and one checksum over its files, or a hub model's name and the commit that was downloaded."""
    folder = Path(model)
    if folder.is_dir():
        return folder.resolve().name, checksum(" ".join(_checksums(folder).values()).encode())

    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(model, "config.json")  # …/snapshots/COMMIT/config.json
    return model, Path(cached).parent.name if isinstance(cached, str) else None
