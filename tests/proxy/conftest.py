import shutil

import pytest
from real_rasa import RASA, RealRasa
from servers import Redis, Upstream
from stub_bot import Bot


@pytest.fixture(scope="module")
def upstream():
    server = Upstream(Bot())
    yield server
    server.stop()


@pytest.fixture
def bot(upstream):
    """The stub behind `upstream`. A test may swap the handler, which is then put back."""
    own = upstream.handler
    own.reset()
    yield own
    upstream.handler = own


@pytest.fixture(scope="session")
def config_file(tmp_path_factory):
    def write(content):
        path = tmp_path_factory.mktemp("serve") / "tachy.toml"
        path.write_text(content, "utf-8")
        return path

    return write


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server")
    server = Redis(tmp_path_factory.mktemp("redis"))
    yield server
    server.stop()


@pytest.fixture(scope="session")
def real_rasa(tmp_path_factory):
    if not RASA:
        pytest.skip("needs a real Rasa; run `make test-rasa`")
    with RealRasa(tmp_path_factory.mktemp("rasa")) as running:
        yield running
