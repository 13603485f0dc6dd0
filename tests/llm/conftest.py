import pytest
from servers import Upstream
from stand_ins import EXAMPLES, KeywordNlu, Llm

from tachy import Config, Pipeline


@pytest.fixture(scope="module")
def llm_server():
    server = Upstream(Llm())
    yield server
    server.stop()


@pytest.fixture
def llm(llm_server):
    llm_server.handler = Llm()
    yield llm_server.handler
    llm_server.handler.is_awake.set()


@pytest.fixture
def reviewed(llm, llm_server):
    """Build a pipeline of the given plugins, the keyword NLU and the LLM plugin, with these settings."""
    pipelines = []

    def build(*plugins, nlu=KeywordNlu, until="understand", split=None, **settings):
        plugins = [*plugins, nlu]
        names = [getattr(plugin, "name", None) or plugin.__name__ for plugin in plugins]
        table = {"url": f"{llm_server.url}/v1", "model": "small", "examples": EXAMPLES, "timeout": 60} | settings
        config = Config([*names, "llm"], {"llm": table, "split": split or {}})
        pipelines.append(Pipeline(config, plugins=plugins, until=until))
        return pipelines[-1]

    yield build
    for pipeline in pipelines:
        pipeline.close()
