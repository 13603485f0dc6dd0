"""The wheel, installed outside the checkout, and plugins installed beside it."""

import json
import subprocess
import sys
import venv
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from tachy import STAGES

ROOT = Path(__file__).parents[1]
NO_NETWORK_OR_TORCH = """
import sys
def guard(event, arguments):
    assert event != "socket.connect" and (event, *arguments[:1]) != ("import", "torch")
sys.addaudithook(guard)
import tachy.cli, tachy_models
assert tachy_models.__file__.startswith(sys.prefix)
tachy.cli.main()
"""


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    """A new environment. It borrows this one's libraries, so nothing is downloaded, but not its editable tachy."""
    folder = tmp_path_factory.mktemp("install")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    venv.create(folder / "env", symlinks=True)
    (packages,) = folder.glob("env/lib/*/site-packages")
    (packages / "libraries.pth").write_text("\n".join(path for path in sys.path if path.endswith("site-packages")))

    def run(*command, cwd=folder):
        done = subprocess.run([folder / "env/bin" / command[0], *command[1:]], cwd=cwd, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def pip(*arguments):
        run(
            "python",
            "-m",
            "pip",
            "install",
            "--no-index",
            "--no-deps",
            "--no-build-isolation",
            "--ignore-installed",
            *arguments,
        )

    wheel = next(folder.glob("*.whl"))
    pip(wheel)
    return SimpleNamespace(run=run, pip=pip, wheel=wheel, folder=folder)


def test_the_wheel_is_small_typed_and_tidy(fresh):
    with zipfile.ZipFile(fresh.wheel) as archive:
        sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
    assert (fresh.wheel.stat().st_size < 90e6, max(sizes.values()) < 45e6, "tachy/py.typed" in sizes) == (
        True,
        True,
        True,
    )
    assert all(name.startswith("tachy") for name in sizes)


def test_it_runs_offline_without_torch(fresh):
    output = fresh.run("python", "-c", NO_NETWORK_OR_TORCH, "parse", "--json", "bat den roi xem thoi tiet")
    assert [query["intent"]["name"] for query in json.loads(output)["queries"]][1:] == ["weather_query"]


def test_a_new_plugin_installs_shows_and_runs(fresh):
    fresh.run("tachy", "new-plugin", "my-words")
    fresh.pip("./tachy-my-words")
    assert ["my-words", "correct", "tachy-my-words", "0.1.0", "yes"] in map(
        str.split, fresh.run("tachy", "plugins").splitlines()
    )
    assert fresh.run("tachy", "split", "cho toi gap CSKH") == "cho tôi gặp chăm sóc khách hàng\n"


def test_the_examples_install_and_work_together(fresh):
    fresh.pip(ROOT / "examples/tachy-mask", ROOT / "examples/tachy-resolve")
    assert {"mask", "resolve"} < set(fresh.run("tachy", "plugins").split())
    result = json.loads(fresh.run("tachy", "parse", "--json", "đặt báo thức lúc 7h tối mai"))
    assert "T19:00+07:00" in result["queries"][0]["entities"][0]["value"]


def test_the_scaffold_of_every_stage_passes_its_own_tests(tachy, tmp_path):
    for stage in (*STAGES, "prepare", "amend"):
        assert tachy("new-plugin", f"my-{stage}", "--stage", stage).returncode == 0
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True)
    assert "16 passed" in done.stdout, done.stdout


@pytest.mark.parametrize("name", ["../up", "Tên", "spelling", "mine"])
def test_a_bad_or_taken_name_writes_nothing(tachy, write, tmp_path, name):
    kept = write("tachy-mine/README.md", "mine")
    assert tachy("new-plugin", name).returncode
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [kept]
