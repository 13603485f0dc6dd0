"""The docs and the shipped models keep their promises."""

import ast
import json
import re
from pathlib import Path

import pytest

import tachy
from tachy import hookspecs
from tachy_models import SHIPPED

ROOT = Path(__file__).parents[1]
HOOKS = [name for name, value in vars(hookspecs).items() if hasattr(value, "tachy_spec")]


def imports(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((alias.name, None) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((node.module, alias.name) for alias in node.names)


def test_the_kernel_imports_no_plugin_model_or_http():
    used = {module.split(".")[0] for module, _ in imports("kernel")}
    assert "pluggy" in used
    assert not {name for name in used if name.startswith("tachy_")} | used & {"numpy", "onnxruntime", "aiohttp", "http"}


@pytest.mark.parametrize("folder", ["plugins", "models", "examples"])
def test_plugins_use_only_public_names(folder):
    public = {("tachy", name) for name in tachy.__all__}
    public |= {
        ("tachy.options", "config_options"),
        ("tachy.options", "setting_option"),
        ("tachy.testing", "check_plugin"),
    }
    used = {pair for pair in imports(folder) if pair[0].split(".")[0] == "tachy"}
    assert set() < used <= public


@pytest.mark.parametrize("hook", HOOKS)
def test_every_hook_is_documented_and_tested(hook):
    tests = "".join(path.read_text("utf-8") for path in (ROOT / "tests/kernel").glob("*.py"))
    assert f"\n## {hook}\n" in (ROOT / "docs/hooks.md").read_text("utf-8")
    assert re.search(rf"@hookimpl(\s+|\\n)def {hook}\(", tests)


@pytest.mark.parametrize("page", ["README.md", "docs/usage.md", "docs/plugins.md", "docs/hooks.md"])
def test_the_python_in_the_docs_runs(page, tmp_path, monkeypatch):
    """A block that opens with a file's name is saved under it. The others run in order."""
    monkeypatch.chdir(tmp_path)
    blocks, names = re.findall(r"```(python|toml)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL), {}
    assert blocks
    for language, code in blocks:
        if file := re.match(r"# (\S+\.(?:py|toml))\n", code):
            Path(file[1]).write_text(code, "utf-8")
        elif language == "python":
            exec(compile(code, page, "exec", dont_inherit=True), names)


def test_links_in_the_docs_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("models/*/**/*.md")]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+[./][\w-]*)[#)]", page.read_text("utf-8"))
    ]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("kind", ["spelling", "split", "nlu", "encoder"])
def test_each_model_has_a_card_and_only_onnx_or_plain_data(kind):
    files = json.loads((SHIPPED / kind / "manifest.json").read_text())["files"]
    assert {path.name for path in (SHIPPED / kind).iterdir()} == {*files, "manifest.json", "CARD.md"}
    assert {Path(name).suffix for name in files} <= {".onnx", ".json", ".npz"}
    assert "CC BY-SA 4.0" in (SHIPPED / kind / "CARD.md").read_text("utf-8")
