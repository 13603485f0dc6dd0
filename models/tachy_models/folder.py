"""A model folder: ONNX graphs and plain data, listed with their checksums in `manifest.json`."""

import hashlib
import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tachy import TachyError

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from onnxruntime import InferenceSession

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

    def json(self, name: str) -> Any:
        return json.loads(self._verified(name))

    def arrays(self, name: str) -> "dict[str, NDArray[Any]]":
        import numpy as np

        with np.load(io.BytesIO(self._verified(name)), allow_pickle=False) as archive:
            return dict(archive)

    def session(self, name: str) -> "InferenceSession":
        """An ONNX graph on one thread: the models are too small to gain from more."""
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        return onnxruntime.InferenceSession(self._verified(name), options, providers=["CPUExecutionProvider"])

    def _read(self, name: str) -> bytes:
        try:
            return (self.path / name).read_bytes()
        except OSError as error:
            raise self._error(f"is damaged: cannot read {name} ({error.strerror})", self._remedy) from error

    def _verified(self, name: str) -> bytes:
        content = self._read(name)
        if _checksum(content) != self._checksums.get(name):
            raise self._error(f"is damaged: {name} does not match its checksum", self._remedy)
        return content

    def _error(self, problem: str, remedy: str) -> ModelError:
        return ModelError(f"the {self._kind} model at {self.path} {problem}; {remedy}")


def _checksum(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def write_folder(path: Path, kind: str, files: Mapping[str, bytes | dict[str, Any]]) -> None:
    """Write a model's files, dictionaries as JSON, and then its manifest."""
    contents = {
        name: content if isinstance(content, bytes) else json.dumps(content, ensure_ascii=False).encode()
        for name, content in files.items()
    }
    manifest = {"format": FORMAT, "kind": kind, "files": {name: _checksum(data) for name, data in contents.items()}}
    path.mkdir(parents=True, exist_ok=True)
    for name, content in {**contents, MANIFEST: f"{json.dumps(manifest, indent=2)}\n".encode()}.items():
        (path / name).write_bytes(content)
