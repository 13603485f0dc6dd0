import pytest
from hypothesis import given
from hypothesis import strategies as st
from toys import Replace

from tachy import Config, ConfigError, Edit, Pipeline, PluginLoadError, hookimpl
from tachy.loading import load_enabled

SHOUT = """
from tachy import Edit, hookimpl

@hookimpl
def correct(message):
    return [Edit(len(message.text), len(message.text), "!")]
"""


class Append:
    def __init__(self, name, priority=100):
        self.name, self.priority = name, priority

    @hookimpl
    def protect(self, message):
        message.state.setdefault("order", []).append(self.name)

    @hookimpl
    def normalize(self, message):
        return [Edit(0, len(message.text), ",".join(message.state["order"]))]


def order_of(plugins, config=None):
    return Pipeline(config, plugins=plugins, until="normalize").parse("").corrected


@given(st.permutations([Append("spelling"), Append("b"), Append("a"), Append("z", 1), Append("c", 200)]))
def test_order_is_by_priority_then_name_however_plugins_are_registered(plugins):
    assert order_of(plugins) == "z,a,b,spelling,c"


def test_a_plugins_list_means_exactly_those_in_that_order():
    assert order_of([Append("a", 1), Append("b")], Config(["b", "a"])) == "b,a"


def test_a_given_plugin_is_never_silently_left_out():
    with pytest.raises(ConfigError, match="'a' was given"):
        order_of([Append("a")], Config([]))


def test_an_installed_plugin_runs_by_default(install):
    install("shout", SHOUT)
    assert Pipeline.load(until="correct").clean("xin chao") == "xin chào!"


def test_a_broken_plugin_stops_start_up_only_if_enabled(install):
    install("broken", "import no_such_module")
    with pytest.raises(PluginLoadError, match=r"'broken'.*no_such_module"):
        Pipeline.load()
    assert Pipeline(Config([])).clean("a") == "a"


def test_two_plugins_with_one_name_are_an_error(install):
    install("shout", SHOUT, module="first")
    install("shout", SHOUT, module="second")
    with pytest.raises(PluginLoadError, match="first and second"):
        Pipeline(Config(["shout"]))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("@hookimpl\ndef corect(message): ...", "corect"),
        ("def correct(message): ...", "hookimpl"),
        ("@hookimpl\ndef correct(txt): ...", "txt"),
        ("@hookimpl\nasync def commands(): ...", "async"),
        ("@hookimpl\ndef correct(message, messages): ...", "not both"),
        ("@hookimpl\ndef correct(message): ...\n@hookimpl\ndef setup(): raise OSError('no disk')", "no disk"),
    ],
)
def test_mistakes_are_named_at_start_up(install, source, cause):
    install("faulty", f"from tachy import hookimpl\n{source}\n")
    with pytest.raises(PluginLoadError, match=rf"(?s)'faulty'.*{cause}"):
        Pipeline(Config(["faulty"]))


def test_settings_come_from_the_file_and_paths_start_at_its_folder(tmp_path):
    path = tmp_path / "tachy.toml"
    path.write_text('plugins = ["Replace"]\r\n[Replace]\r\nnew = "chẳng"\r\nlog = "a.log"\r\n', encoding="utf-8-sig")
    assert Pipeline.load(path, plugins=[Replace]).clean("ko") == "chẳng"
    assert Config.read(path).settings_for("Replace", Replace.Settings).log == tmp_path / "a.log"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"plugin = []", "unknown configuration key 'plugin'; valid ones: .*nlu, .*plugins, .*spelling"),
        (b'plugins = ["speling"]', "unknown plugin 'speling'; valid ones: .*spelling"),
        (b"[split]\nmodle = 1", r"unknown \[split\] setting 'modle'; valid ones: min_confidence, model, recover"),
        (b"[commands]\na = 1", "valid ones: none"),
        (b'[nlu]\nmin_confidence = "high"', r"bad \[nlu\] setting: Expected `float`.*min_confidence"),
        (b"[nlu]\nmin_confidence = 7", "between 0 and 1"),
        (b"[nlu]\nmodel = 7", "model"),
        (b'[spelling]\ndisable = ["tones"]', "'tones'.*valid ones: .*telex"),
        (b"nlu = true", r"written \[nlu\]"),
        (b'plugins = "nlu"', "must be a list"),
        (b'plugins = ["nlu", "nlu"]', "twice"),
        (b"[nlu", "not valid TOML"),
        ("[nlu]".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_configuration_names_the_cause(tmp_path, content, message):
    (tmp_path / "tachy.toml").write_bytes(content)
    with pytest.raises(ConfigError, match=message):
        Pipeline.load(tmp_path / "tachy.toml")


def test_a_missing_configuration_is_an_error(tmp_path):
    with pytest.raises(ConfigError, match="cannot read"):
        Pipeline.load(tmp_path / "absent.toml")


VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(max_size=3) | st.dates(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
)
KEYS = st.sampled_from(["model", "min_confidence", "disable", "tone_style", "url", "mapping", "port", "redis", "x"])


@given(st.sampled_from(["spelling", "split", "nlu", "upstream", "serve"]), VALUES | st.dictionaries(KEYS, VALUES))
def test_any_table_is_accepted_or_clearly_refused(name, table):
    try:
        (plugin,) = load_enabled(Config([name], {name: table}))
    except ConfigError:
        return
    assert set(table) <= set(vars(plugin.settings))
