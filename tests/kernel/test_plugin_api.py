import asyncio
import json
import pickle

import pytest
from toys import Codes, Commas, Names, Replace

import tachy as api
from tachy import Config, Edit, Intent, Part, Pipeline, PluginLoadError, Slot, Understanding, hookimpl
from tachy.testing import check_plugin

SHOUT = """
from dataclasses import dataclass
import click
from tachy import hookimpl

@dataclass
class Settings:
    mark: str = "!"

@hookimpl
def correct(message, settings):
    return message.replace("$", settings.mark)

@hookimpl
def commands():
    @click.command()
    def shout():
        click.echo("AAA")

    return [shout, click.Group("train", [shout])]
"""


def marker(name, **attributes):
    def protect(self, message):
        message.data.setdefault("order", []).append(name)

    return type(name, (), {"protect": hookimpl(protect), **attributes})


def order(*plugins):
    return Pipeline(plugins=[marker("spelling"), *plugins], until="protect").parse("a").data["order"]


def test_before_and_after_overrule_priority():
    assert order(marker("a", after="z"), marker("z", before=["spelling", "absent"], priority=500)) == [
        "z",
        "a",
        "spelling",
    ]


def test_a_cycle_is_named():
    with pytest.raises(PluginLoadError, match=r"cycle: '.' before '.' before '.'; change"):
        order(marker("a", before="b"), marker("b", before="a"))


def test_a_replacement_takes_a_built_ins_place_and_name():
    assert order(marker("z", replaces="spelling"), marker("a", after="spelling")) == ["z", "a"]


def test_plugins_attach_data_and_confidence_to_the_result(only):
    class Notes:
        @hookimpl
        def split(self, message):
            message.data["length"] = len(message.text)
            return [Part(0, 1, 0.25)]

        @hookimpl
        def amend(self, query):
            query.data["upper"] = query.text.upper()

    result = only(Notes()).parse("a b").to_dict()
    assert (result["data"], result["queries"][0]["data"], result["queries"][0]["confidence"]) == (
        {"length": 3},
        {"upper": "A"},
        0.25,
    )


def test_a_file_is_a_plugin_only_when_it_is_named(tachy, write, tmp_path):
    for name in ("shout.py", "mine/shout.py"):
        write(name, SHOUT)
    write("shout-1.dist-info/entry_points.txt", "[tachy]\nshout = shout\n")
    write("shout-1.dist-info/METADATA", "Name: shout\nVersion: 1\n")
    write("tachy.toml", 'plugin_paths = ["mine/shout.py"]\nplugins = ["shout"]\n[shout]\nmark = "?"')
    assert "shout" not in tachy("plugins").out
    assert tachy("clean", "--plugins-dir", "mine", stdin="a").out == "a!"
    assert tachy("clean", "--config", "tachy.toml", stdin="a").out == "a?"
    assert pickle.loads(pickle.dumps(Pipeline.load(tmp_path / "tachy.toml"))).clean("a") == "a?"
    assert tachy("--plugins-dir", "mine", "shout").out == "AAA\n"
    assert json.loads(tachy("plugins", "--json", "--config", "tachy.toml").out.splitlines()[0])[
        "distribution"
    ].endswith("shout.py")


def test_a_plugin_adds_commands_and_joins_groups(tachy, install):
    install("shout", SHOUT)
    assert tachy("shout").out == tachy("train", "shout").out == "AAA\n"
    assert {"nlu", "split"} < set(tachy("train", "--help").out.split())


@pytest.mark.parametrize(
    ("source", "remedy"),
    [
        ("@hookimpl\ndef corect(message): ...", "no hook `corect`; rename it to correct"),
        ("@hookimpl\ndef protect(message): ...\ndef correct(message): ...", "put @tachy.hookimpl above it"),
        ("@hookimpl\ndef rewrite(message): ...", "no argument `message`; choose from: query, queries, settings"),
        ("@hookimpl\ndef correct(message=None): ...", "default value"),
        ("api_version = 2\n@hookimpl\ndef correct(message): ...", "plugin API 2.*upgrade tachy"),
        ("class Settings: ...\n@hookimpl\ndef correct(message): ...", "mark it with @dataclass"),
        ("import absent", "absent.*install what it imports"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(write, source, remedy):
    path = write("faulty.py", f"from tachy import hookimpl\n{source}\n")
    with pytest.raises(PluginLoadError, match=f"'faulty'.*{remedy}"):
        Pipeline(Config(["faulty"], plugin_paths=[path]))


@pytest.mark.parametrize(
    ("correct", "fault"),
    [
        (lambda messages: [[Edit(0, 99, "")] for _ in messages], "does not fit"),
        (lambda messages: [[Edit(0, 1, ""), Edit(0, 1, "x")] for _ in messages], "overlap"),
        (lambda messages: [[Edit(*span, "y") for span in one.find("x")] for one in messages], "edits a protected span"),
        (lambda messages: [one.text.encode("ascii") and None for one in messages if one.text], "UnicodeEncodeError"),
        (
            lambda messages: [one.replace("x", str(len(messages))) for one in messages],
            "differently alone and in a batch",
        ),
        (lambda messages: [one.data.update(a={1}) for one in messages], "not JSON"),
    ],
)
def test_the_conformance_check_finds_each_fault(correct, fault):
    plugin = type("Faulty", (), {"correct": hookimpl(lambda self, messages: correct(messages))})
    with pytest.raises(AssertionError, match=fault):
        check_plugin(plugin, ["a x"])


def test_the_fixture_builds_a_pipeline_with_settings(tachy_pipeline):
    assert tachy_pipeline(Replace, new="no").clean("ko") == "no"


def test_a_caller_can_bring_its_own_nlu(only):
    prepared = only(Codes(), Replace(), Commas(), Names()).prepare("ko a, Hue")
    assert (prepared.texts, prepared.locate(0, 0, 5)) == (["không a", "Hue"], (0, 2))
    first, second = prepared.finish([None, Understanding(Intent("go", 1), [Slot("city", 0, 3)])]).queries
    assert (first.intent, second.intent.name, second.entities[0].start) == (None, "go", 6)


def test_wrap_answers_each_query_whether_sync_or_async(only):
    async def later(text):
        return text.upper()

    assert api.wrap(str.upper)("bat den roi tat quat") == ["BẬT ĐÈN", "TẮT QUẠT"]
    assert asyncio.run(api.wrap(later, only(Commas()))("a, b")) == ["A", "B"]
    assert [api.wrap(len, only(Commas()))(text) for text in ("", "a," * 1500)] == [[], [3000]]


def test_setup_can_read_the_whole_configuration():
    class Nosy:
        @hookimpl
        def setup(self, config):
            self.config = config

        @hookimpl
        def protect(self, message):
            return None

    plugin = Nosy()
    config = Config(["Nosy"], {"nlu": {"explain": 1}})
    Pipeline(config, plugins=[plugin])
    assert plugin.config is config
