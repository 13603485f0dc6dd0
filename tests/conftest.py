import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tachy import Config, Pipeline

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def pipeline():
    """The default pipeline, on the shipped models."""
    return Pipeline.load()


@pytest.fixture(scope="session")
def only():
    """Build a pipeline of just the given plugin objects, in the order given."""

    def build(*plugins, **tables):
        return Pipeline(Config([type(plugin).__name__ for plugin in plugins], tables), plugins=plugins)

    return build


@pytest.fixture
def tachy(tmp_path):
    """Run the real command in an empty folder. It sees what `install` has installed."""

    def run(*arguments, stdin=b"", **environment):
        done = subprocess.run(
            [sys.executable, "-m", "tachy", *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(tmp_path / "site")} | environment,
            timeout=120,
        )
        done.out = done.stdout.decode()
        done.err = done.stderr.decode()
        done.cwd = tmp_path
        assert "Traceback" not in done.err
        return done

    return run


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a one-module distribution with a `tachy` entry point on the import path."""
    site = tmp_path / "site"
    modules = []
    site.mkdir()

    def write(name, source, module=None):
        module = module or f"plugin_{name}"
        modules.append(module)
        (site / f"{module}.py").write_text(source, encoding="utf-8")
        info = site / f"{module}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[tachy]\n{name} = {module}\n")
        monkeypatch.syspath_prepend(site)  # refreshes the import caches

    yield write
    for module in modules:
        sys.modules.pop(module, None)


@pytest.fixture
def write(tmp_path):
    """Make a file in the test's folder, from text or bytes."""

    def make(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return make


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    """A small data folder, for running a recipe at toy size."""
    build = runpy.run_path(str(Path(__file__).parent / "full" / "toy_data.py"))["build"]
    return build(tmp_path_factory.mktemp("data"))
