"""The shipped models, and the code that checks and runs model folders."""

from tachy_models.folder import FORMAT, SHIPPED, ModelError, ModelFolder, check_destination, write_folder

__all__ = ["FORMAT", "SHIPPED", "ModelError", "ModelFolder", "check_destination", "write_folder"]
