"""The docs and the shipped models keep their promises."""

import json
import re
from pathlib import Path

import pytest

import tachy
from tachy import hookspecs
from tachy_models import SHIPPED

ROOT = Path(__file__).parents[1]
HOOKS = [name for name, value in vars(hookspecs).items() if hasattr(value, "tachy_spec")]
LINK = re.compile(r"\]\(([\w-]*[./#][\w./#-]*)\)")  # not Rasa's [Huế](city)
RUNNABLE_PAGES = [
    "README.md",
    "docs/bat-dau.md",
    "docs/configuration.md",
    "docs/conversations.md",
    "docs/hooks.md",
    "docs/plugins.md",
    "docs/spelling.md",
    "docs/toolkit.md",
    "docs/usage.md",
]


def test_every_public_name_is_in_the_reference():
    reference = (ROOT / "docs/api.md").read_text("utf-8")
    fields = [field for name in tachy.__all__ for field in getattr(getattr(tachy, name), "_fields", ())]
    assert [name for name in [*tachy.__all__, *fields] if not re.search(rf"`{name}\b", reference)] == []


@pytest.mark.parametrize("hook", HOOKS)
def test_every_hook_is_documented_and_tested(hook):
    tests = "".join(path.read_text("utf-8") for path in (ROOT / "tests/kernel").glob("*.py"))
    assert f"\n## {hook}\n" in (ROOT / "docs/hooks.md").read_text("utf-8")
    assert re.search(rf"@hookimpl(\s+|\\n)def {hook}\(", tests)


@pytest.mark.parametrize("page", RUNNABLE_PAGES)
def test_the_python_in_the_docs_runs(page, tmp_path, monkeypatch):
    """A block that opens with a file's name is saved under it. The others run in order."""
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```(python|toml)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    names = {}
    assert blocks
    for language, code in blocks:
        file = re.match(r"# (\S+\.(?:py|toml))\n", code)
        if file:
            Path(file[1]).write_text(code, "utf-8")
        elif language == "python":
            exec(compile(code, page, "exec", dont_inherit=True), names)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


def test_links_in_the_docs_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/*/**/*.md")]
    links = [(page, link) for page in pages for link in LINK.findall(page.read_text("utf-8"))]
    assert links
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


@pytest.mark.parametrize("kind", ["spelling", "split", "nlu", "encoder"])
def test_each_model_has_a_card_and_only_onnx_or_plain_data(kind):
    files = json.loads((SHIPPED / kind / "manifest.json").read_text())["files"]
    assert {path.name for path in (SHIPPED / kind).iterdir()} == {*files, "manifest.json", "CARD.md"}
    assert {Path(name).suffix for name in files} <= {".onnx", ".json", ".npz"}
    assert "CC BY-SA 4.0" in (SHIPPED / kind / "CARD.md").read_text("utf-8")
