"""A model folder: ONNX graphs and plain data, listed with their checksums in `manifest.json`."""

import io
import json
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import msgspec

from tachy import TachyError
from tachy_models.provenance import checksum, file_checksum, recorded

if TYPE_CHECKING:
    from numpy.typing import NDArray

# The newest layout of each kind of model. Raise a number whenever an older tachy could not read what is written.
FORMATS = {
    # The sentence encoder that `tachy train nlu` starts from.
    "encoder": 2,
    # The shipped NLU, and folders from `tachy train nlu`.
    "nlu": 2,
    # The spelling corrector.
    "spelling": 2,
    # The shipped splitter, and folders from `tachy train split`.
    "split": 2,
}
FIRST_FORMAT = 1
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).parent


class ModelError(TachyError):
    """A model is missing, damaged, of another kind, or too new."""


class Provenance(msgspec.Struct):
    """What a model was made from: each data file's checksum, and each pretrained model's revision."""

    seed: int | None = None
    data: dict[str, str] = {}
    pretrained: dict[str, str | None] = {}


class _Header(msgspec.Struct):
    """The part of a manifest that no format may change."""

    format: int
    kind: str


class _Manifest(_Header):
    files: dict[str, str]
    provenance: Provenance = msgspec.field(default_factory=Provenance)


class ModelFolder:
    """Opens the model of a kind at `path`, or the shipped one. Every file is verified as it is read.

    `format` tells which layout the folder has. `newest` is the last one that the caller reads, if not that in FORMATS.
    """

    def __init__(self, kind: str, path: Path | None = None, *, newest: int | None = None) -> None:
        self._kind = kind
        self.path = path or SHIPPED / kind
        self._remedy = "restore the folder or train it again" if path else "reinstall tachy"
        if not os.access(self.path / MANIFEST, os.F_OK):
            lack = f"it has no {MANIFEST}" if os.access(self.path, os.F_OK) else "there is no such folder"
            raise self._error(f"is missing: {lack}", "check the path" if path else self._remedy)
        manifest = self._read_manifest(newest or FORMATS.get(kind, FIRST_FORMAT))
        self.format = manifest.format
        self.provenance = manifest.provenance
        self._checksums = manifest.files

    def __contains__(self, name: str) -> bool:
        return name in self._checksums

    def is_stale(self, source: Path) -> bool:
        """Whether the model was made without this file as it now stands."""
        return file_checksum(source) not in self.provenance.data.values()

    @contextmanager
    def reading(self, what: str = "its content") -> Iterator["ModelFolder"]:
        """Build a model inside this block, and whatever its files lack or get wrong becomes a ModelError."""
        try:
            yield self
        except (TachyError, ImportError, MemoryError):
            raise
        except Exception as error:  # onnxruntime's errors have no narrower base
            cause = f"{type(error).__name__}: {error}"
            raise self._damaged(f"{what} does not fit format {self.format} ({cause})") from error

    def read(self, name: str) -> bytes:
        if name not in self._checksums:
            raise self._damaged(f"it has no {name}")
        content = self._unverified(name)
        if checksum(content) != self._checksums[name]:
            raise self._damaged(f"{name} does not match its checksum")
        return content

    def json(self, name: str) -> Any:
        with self.reading(name):
            content = json.loads(self.read(name))
        return self._entries(name, content) if isinstance(content, dict) else content

    def arrays(self, name: str) -> "dict[str, NDArray[Any]]":
        import numpy as np

        with self.reading(name), np.load(io.BytesIO(self.read(name)), allow_pickle=False) as archive:
            return self._entries(name, archive)

    def graph(self, name: str) -> "Callable[[Mapping[str, NDArray[Any]]], list[NDArray[Any]]]":
        """An ONNX graph as a function from its inputs to its outputs. It is too small to gain from threads."""
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # a plan for each input shape costs more than it saves
        with self.reading(name):
            session = onnxruntime.InferenceSession(self.read(name), options, providers=["CPUExecutionProvider"])
        return partial(session.run, [output.name for output in session.get_outputs()])

    def _read_manifest(self, newest: int) -> _Manifest:
        content = self._unverified(MANIFEST)
        try:
            header = msgspec.json.decode(content, type=_Header)
            if header.kind != self._kind:
                raise self._error(f"is a {header.kind} model", "check the path")
            if header.format > newest:
                problem = f"is too new: it has format {header.format}, and this tachy reads up to {newest}"
                raise self._error(problem, "upgrade tachy")
            if header.format < FIRST_FORMAT:
                raise ValueError(f"there is no format {header.format}")
            return msgspec.json.decode(content, type=_Manifest)
        except ValueError as error:
            raise self._damaged(f"{MANIFEST} is not a valid manifest ({error})") from error

    def _unverified(self, name: str) -> bytes:
        try:
            return (self.path / name).read_bytes()
        except OSError as error:
            raise self._damaged(f"cannot read {name} ({error.strerror})") from error

    def _entries(self, name: str, content: Mapping[str, Any]) -> dict[str, Any]:
        return _Entries(content, partial(self._lacks, name))

    def _lacks(self, name: str, key: str) -> ModelError:
        return self._damaged(f"{name} has no {key!r}")

    def _damaged(self, problem: str) -> ModelError:
        return self._error(f"is damaged: {problem}", self._remedy)

    def _error(self, problem: str, remedy: str) -> ModelError:
        return ModelError(f"the {self._kind} model at {self.path} {problem}; {remedy}")


class _Entries(dict[str, Any]):
    """A file's top-level entries. Asking for an absent one is a ModelError."""

    def __init__(self, content: Mapping[str, Any], error_for: Callable[[str], ModelError]) -> None:
        super().__init__(content)
        self._error_for = error_for

    def __missing__(self, key: str) -> NoReturn:
        raise self._error_for(key)


def check_destination(path: Path, kind: str) -> None:
    """Refuse, before any training, a folder in which a new model would overwrite something else."""
    if path.is_dir() and any(path.iterdir()) and _kind_in(path) != kind:
        raise ModelError(f"{path} holds something other than a {kind} model; name a new or empty folder")
    absolute = path.absolute()
    nearest = next(folder for folder in (absolute, *absolute.parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise ModelError(f"cannot write a model to {path}: {nearest} is not a writable folder")


def _kind_in(folder: Path) -> str | None:
    try:
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=_Header).kind
    except (OSError, ValueError):
        return None


def write_folder(
    path: Path, kind: str, files: Mapping[str, bytes | dict[str, Any]], *, format: int | None = None
) -> None:
    """Write a model's files, dictionaries as JSON. An older model stays whole until every new file is on disk.

    `format` is the kind's newest, unless given. Inside `recording`, the manifest also says what the model came from.
    """
    contents = {name: _as_bytes(content) for name, content in files.items()}
    manifest = {
        "format": format or FORMATS.get(kind, FIRST_FORMAT),
        "kind": kind,
        "files": {name: checksum(content) for name, content in contents.items()},
    }
    provenance = recorded()
    if provenance:
        manifest["provenance"] = provenance
    contents[MANIFEST] = f"{json.dumps(manifest, indent=2)}\n".encode()
    try:
        path.mkdir(parents=True, exist_ok=True)
        _replace_model(path, kind, contents)
    except OSError as error:
        raise ModelError(f"cannot write a model to {path}: {error.strerror}") from error


def _replace_model(path: Path, kind: str, contents: Mapping[str, bytes]) -> None:
    """Only files that the older model's manifest lists are replaced or removed."""
    older = _files_of_model(path, kind)
    ours = {*older, MANIFEST} if _kind_in(path) == kind else set()
    in_the_way = [name for name in contents if name not in ours and not _is_free(path / name, contents[name])]
    with tempfile.TemporaryDirectory(dir=path, prefix=".draft-") as drafts:
        for name, content in contents.items():
            Path(drafts, name).write_bytes(content)
        if in_the_way:
            kept = Path(drafts).replace(tempfile.mkdtemp(dir=path, prefix="new-model-"))
            raise ModelError(f"{path / in_the_way[0]} is no part of a {kind} model, so the new one is in {kept}")
        for name in contents:
            Path(drafts, name).replace(path / name)
    for leftover in path.iterdir():
        is_outdated = leftover.name in older and leftover.name not in contents
        if is_outdated and leftover.is_file() and file_checksum(leftover) == older[leftover.name]:
            leftover.unlink()


def _files_of_model(folder: Path, kind: str) -> dict[str, str]:
    try:
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=_Manifest)
    except (OSError, ValueError):
        return {}
    return manifest.files if manifest.kind == kind else {}


def _is_free(file: Path, content: bytes) -> bool:
    """Whether writing the content there would lose nothing."""
    return not os.path.lexists(file) or (file.is_file() and file.read_bytes() == content)


def _as_bytes(content: bytes | dict[str, Any]) -> bytes:
    if isinstance(content, bytes):
        return content
    return json.dumps(content, ensure_ascii=False).encode()
