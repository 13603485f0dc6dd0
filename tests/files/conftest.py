import io
import re

import pytest

from tachy import Correction
from tachy_toolkit.files import Layout, Outcome, open_document

PLUGIN = """
from tachy import hookimpl

@hookimpl
def correct(message):
    if "boom" in message.text:
        raise RuntimeError("bad luck")
    return message.replace(r"\\bko\\b", "không", "teencode") + message.replace(r"^sum\\b", "=SUM", "toy")
"""


@pytest.fixture
def clean(tachy, write):
    """`tachy clean` with one small plugin in place of the models, which keeps these tests about files."""
    write("setup/toy.py", PLUGIN)
    config = write("setup/tachy.toml", 'plugins = ["toy"]\nplugin_paths = ["toy.py"]\n')

    def run(*arguments, **options):
        return tachy("clean", "--config", config, *arguments, **options)

    run.config = config
    return run


def teencode(text):
    """What the plugin above does to `ko`."""
    corrections = [Correction(*match.span(), "ko", "không", "teencode", 1.0) for match in re.finditer(r"\bko\b", text)]
    return Outcome(re.sub(r"\bko\b", "không", text), corrections, ())


@pytest.fixture
def rewrite(write):
    """Read a file and write it back as `tachy clean` does, but in this process, which is much quicker."""

    def run(name, content, *columns, correct=teencode, **layout):
        layout = Layout([[column] for column in columns], rewrites=True, **layout)
        sink = io.BytesIO()
        with open_document(write(name, content), layout) as document:
            records = list(document.records())
            run.problems = [record.problem for record in records if record.problem]
            outcomes = [document.admit(record, list(map(correct, record.texts))) for record in records]
            document.write(zip(records, outcomes, strict=True), sink)
        return sink.getvalue().decode() if isinstance(content, str) else sink.getvalue()

    return run


@pytest.fixture
def check_changes(rewrite):
    """In the content, `KO` marks each `ko` that must be corrected. Every other character must stay."""

    def check(name, content, *columns, **layout):
        assert rewrite(name, content.replace("KO", "ko"), *columns, **layout) == content.replace("KO", "không")

    return check
