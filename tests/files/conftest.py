import pytest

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
