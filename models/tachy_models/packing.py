"""Store large weights in one byte each."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

LARGE = 50_000  # weights
TOP = 127


def in_bytes(values: NDArray[Any]) -> tuple[NDArray[np.int8], NDArray[Any]]:
    """Bytes, and a scale for each row. Their product is close to the values."""
    scales = np.abs(values).max(-1, keepdims=True).clip(min=1e-8) / TOP
    return (values / scales).round().astype(np.int8), scales


def is_large(values: NDArray[Any]) -> bool:
    return values.dtype == np.float32 and values.size >= LARGE


def pack_arrays(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """An archive for `ModelFolder.arrays`, with each large matrix in bytes."""
    stored: dict[str, Any] = {}
    for name, values in arrays.items():
        if is_large(values) and values.ndim > 1:
            stored[f"{name}.bytes"], stored[f"{name}.scale"] = in_bytes(values)
        else:
            stored[name] = values
    archive = io.BytesIO()
    np.savez_compressed(archive, **stored)
    return archive.getvalue()


def unpack_arrays(stored: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    arrays = {}
    for key, values in stored.items():
        name = key.removesuffix(".bytes")
        if name != key:
            arrays[name] = values * stored[f"{name}.scale"]
        elif not key.endswith(".scale"):
            arrays[name] = values
    return arrays
