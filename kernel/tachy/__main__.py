"""`python -m tachy`."""

import sys
from pathlib import Path

# Python puts the working directory on the import path, where it would be searched for plugins.
if not sys.flags.safe_path and sys.path[0] in ("", str(Path.cwd())):
    del sys.path[0]

from tachy.cli import main

main(prog_name="tachy")
