"""A model folder: ONNX graphs and plain data, listed with their checksums in `manifest.json`."""

import hashlib
import io
import json
import os
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tachy import TachyError

if TYPE_CHECKING:
    from numpy.typing import NDArray

FORMAT = 1
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).parent


class ModelError(TachyError):
    """A model is missing, damaged, of another kind, or too new."""


class ModelFolder:
    """Opens the model of a kind at `path`, or the shipped one. Every file is verified as it is read."""

    def __init__(self, kind: str, path: Path | None = None) -> None:
        self._kind, self.path = kind, path or SHIPPED / kind
        self._remedy = "restore the folder or train it again" if path else "reinstall tachy"
        if not (self.path / MANIFEST).is_file():
            lack = f"it has no {MANIFEST}" if self.path.is_dir() else "there is no such folder"
            raise self._error(f"is missing: {lack}", "check the path" if path else self._remedy)
        try:
            manifest = json.loads(self._read(MANIFEST))
            version = int(manifest["format"])
            if version > FORMAT:
                raise self._error(
                    f"is too new: it has format {version}, and this tachy reads {FORMAT}", "upgrade tachy"
                )
            found, self._checksums = manifest["kind"], dict(manifest["files"])
        except (ValueError, KeyError, TypeError) as error:
            raise self._error(f"is damaged: {MANIFEST} is not a valid manifest", self._remedy) from error
        if found != kind:
            raise self._error(f"is a {found} model", "check the path")

    def __contains__(self, name: str) -> bool:
        return name in self._checksums

    def json(self, name: str) -> Any:
        return json.loads(self.read(name))

    def arrays(self, name: str) -> "dict[str, NDArray[Any]]":
        import numpy as np

        with np.load(io.BytesIO(self.read(name)), allow_pickle=False) as archive:
            return dict(archive)

    def graph(self, name: str) -> "Callable[[Mapping[str, NDArray[Any]]], list[NDArray[Any]]]":
        """An ONNX graph as a function from its inputs to its outputs. It is too small to gain from threads."""
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # a plan for each input shape costs more than it saves
        session = onnxruntime.InferenceSession(self.read(name), options, providers=["CPUExecutionProvider"])
        return partial(session.run, [output.name for output in session.get_outputs()])

    def _read(self, name: str) -> bytes:
        try:
            return (self.path / name).read_bytes()
        except OSError as error:
            raise self._error(f"is damaged: cannot read {name} ({error.strerror})", self._remedy) from error

    def read(self, name: str) -> bytes:
        content = self._read(name)
        if _checksum(content) != self._checksums.get(name):
            raise self._error(f"is damaged: {name} does not match its checksum", self._remedy)
        return content

    def _error(self, problem: str, remedy: str) -> ModelError:
        return ModelError(f"the {self._kind} model at {self.path} {problem}; {remedy}")


def _checksum(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def check_destination(path: Path, kind: str) -> None:
    """Refuse, before any training, a folder in which a new model would overwrite something else."""
    if path.is_dir() and any(path.iterdir()):
        try:
            is_same_kind = json.loads((path / MANIFEST).read_bytes())["kind"] == kind
        except (OSError, ValueError, KeyError, TypeError):
            is_same_kind = False
        if not is_same_kind:
            raise ModelError(f"{path} holds something other than a {kind} model; name a new or empty folder")
    nearest = next(folder for folder in (path.absolute(), *path.absolute().parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise ModelError(f"cannot write a model to {path}: {nearest} is not a writable folder")


def write_folder(path: Path, kind: str, files: Mapping[str, bytes | dict[str, Any]]) -> None:
    """Write a model's files, dictionaries as JSON. An older model stays whole until every new file is on disk."""
    contents = {
        name: content if isinstance(content, bytes) else json.dumps(content, ensure_ascii=False).encode()
        for name, content in files.items()
    }
    manifest = {"format": FORMAT, "kind": kind, "files": {name: _checksum(data) for name, data in contents.items()}}
    path.mkdir(parents=True, exist_ok=True)
    contents[MANIFEST] = f"{json.dumps(manifest, indent=2)}\n".encode()
    with tempfile.TemporaryDirectory(dir=path, prefix=".draft-") as drafts:
        for name, content in contents.items():
            Path(drafts, name).write_bytes(content)
        for name in contents:
            Path(drafts, name).replace(path / name)
