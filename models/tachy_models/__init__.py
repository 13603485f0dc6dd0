"""The shipped models, and the code that checks and runs model folders. docs/toolkit.md describes it."""

import os

from tachy_models.folder import FORMATS, SHIPPED, ModelError, ModelFolder, check_destination, write_folder
from tachy_models.provenance import record_data, record_pretrained, recording

__all__ = [
    "FORMATS",
    "SHIPPED",
    "ModelError",
    "ModelFolder",
    "check_destination",
    "record_data",
    "record_pretrained",
    "recording",
    "write_folder",
]

# ONNX Runtime would send usage reports to its maker. It reads this as it starts.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
