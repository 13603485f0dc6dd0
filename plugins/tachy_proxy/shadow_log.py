"""The file of messages that shadow mode would have changed. It holds customers' words, so only its owner reads it."""

import hashlib
import hmac
import os
import secrets
import stat
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tachy import TachyError
from tachy_proxy.http import encode

_PRIVATE = 0o600
_SENDER_DIGITS = 16


class ShadowLog:
    def __init__(self, path: Path) -> None:
        try:
            self._file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, _PRIVATE)
            if stat.S_ISREG(os.fstat(self._file).st_mode) and path.parts[1:2] != ("dev",):
                path.chmod(_PRIVATE)  # it may have been there already
                self._key = _kept_key(path.with_name(f".{path.name}.key"))
            else:
                self._key = secrets.token_bytes()
        except OSError as error:
            raise TachyError(f"cannot write {error.filename or path}: {error.strerror}") from error

    def write(self, sender: str | None, fields: dict[str, Any]) -> None:
        """One call to `write`, so that the lines of several workers never mix."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        os.write(self._file, encode({"time": now, "sender": self._hashed(sender), **fields}) + b"\n")

    def close(self) -> None:
        os.close(self._file)

    def _hashed(self, sender: str | None) -> str | None:
        """With a secret key, since a plain hash of a phone number is undone by trying them all."""
        if sender is None:
            return None
        return hmac.new(self._key, sender.encode(), hashlib.sha256).hexdigest()[:_SENDER_DIGITS]


def _kept_key(path: Path) -> bytes:
    """So that a sender has one hash in every worker, and after a restart."""
    path.touch(_PRIVATE)
    if not path.read_bytes():
        path.write_text(secrets.token_hex())
    return path.read_bytes()
