import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toys import Codes, Commas, Replace

from tachy import AlignedText, Config, Intent, Overwrite, Pipeline, Slot, TachyError, Understanding, hookimpl
from tachy.testing import check_plugin

EXAMPLES = Path(__file__).parents[2] / "examples/plugins"
EMOJI = """
from tachy import hookimpl

@hookimpl
def correct(message):
    return message.replace("👍", "đồng ý")

@hookimpl
def prepare(query): ...
"""


class Replaces:
    def __init__(self, *arguments, **options):
        self.arguments = arguments
        self.options = options

    @hookimpl
    def normalize(self, message):
        return message.replace(*self.arguments, **self.options)


def test_replace_expands_groups(only):
    assert only(Replaces(r"(\d+)k", r"\1 nghìn")).clean("50k") == "50 nghìn"


def test_a_protected_span_can_be_replaced_on_purpose_and_stays_protected(only):
    result = only(Codes(), Replaces("x", "ko, ko", protected=True), Replace(), Commas()).parse("ko #axb, c")
    assert [query.text for query in result.queries] == ["không #ako, kob", "c"]
    assert result.corrections[1][:4] == (5, 6, "x", "ko, ko")


@given(st.lists(st.integers(0, 8), min_size=4, max_size=4), st.text("x", max_size=3))
def test_whatever_is_overwritten_the_rest_of_a_protected_span_stays_so(edges, new):
    protected = sorted(edges[:2])
    text = AlignedText("abcdefgh").protect([protected]).apply([Overwrite(*sorted(edges[2:]), new)])
    still_protected = "".join(text.text[start:end] for start, end in text.protected)
    assert set(still_protected) - {"x"} == set("abcdefgh"[slice(*protected)]) & set(text.text)


def test_a_trace_shows_refused_edits(only):
    pipeline = only(Codes(), Replaces("a", "b"), Replace())
    assert pipeline.parse("#a #ko", trace=True).refused == [
        ("Replaces", "normalize", "a", "b", True),
        ("Replace", "correct", "ko", "không", False),
    ]
    assert "refused" not in pipeline.parse("#a #ko").to_dict()


def test_the_commands_show_refused_edits_and_each_hook_by_its_name(tachy, write):
    write("mine/emoji.py", EMOJI)
    trace = tachy("split", "--trace", "--plugins-dir", "mine", "ok 👍").out
    assert "refused, as the text is protected: 👍 → đồng ý" in trace
    rows = map(json.loads, tachy("plugins", "--json", "--plugins-dir", "mine").out.splitlines())
    assert {row["name"]: row["stages"] for row in rows}["emoji"] == ["correct", "prepare"]


def test_the_conformance_check_names_edits_that_spelling_would_refuse():
    with pytest.raises(AssertionError, match=r"beside spelling.*refused.*protected=True"):
        check_plugin(Replaces("👍", "đồng ý"), ["ok 👍"])
    with pytest.warns(UserWarning, match="refused"):
        check_plugin(Replaces("cskh", "tổng đài"), ["gặp cskh ở https://shop.vn/cskh"])
    check_plugin(Replaces("👍", "đồng ý", protected=True), ["ok 👍"])


@pytest.mark.parametrize("intent", [None, Intent("rescued", 0.5)])
def test_a_fallback_keeps_the_slots_and_ranking_that_it_does_not_give(only, intent):
    class Unsure:
        @hookimpl
        def understand(self):
            return Understanding(None, [Slot("city", 0, 3)], [Intent("go", 0.3)])

    class Fallback:
        @hookimpl
        def understand(self):
            return Understanding(intent)

    (query,) = only(Unsure(), Fallback()).parse("Hue").queries
    assert (query.intent, query.ranking, query.entities[0].value) == (intent, [("go", 0.3)], "Hue")


@pytest.mark.parametrize("call", [lambda p: p.split("a"), lambda p: p.clean(1), lambda p: p.parse("a", session={})])
def test_every_deliberate_error_is_a_tachy_error(call):
    with pytest.raises(TachyError):
        call(Pipeline(Config([]), until="correct"))


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_plugin_adds_a_file_format(tachy, write, jobs):
    cue = "1\r\n00:00:01,000 --> 00:00:02,000\r\n{}\r\n\r\n"
    for name in ("a", "b"):
        write(f"films/{name}.srt", cue.format("xin chao"))
    done = tachy("clean", "films", "-o", "out", "-j", jobs, "--plugins-dir", EXAMPLES)
    assert (done.cwd / "out/b.srt").read_bytes().decode() == cue.format("xin chào")


def test_a_mistake_about_formats_is_named(tachy, write):
    write("mine/odd.py", "from tachy import hookimpl\n@hookimpl\ndef file_formats(): return ['srt']")
    assert "must give FileFormats" in tachy("clean", write("a.srt", "a"), "--plugins-dir", "mine").err
    done = tachy("clean", "--format", "nope", "--plugins-dir", EXAMPLES)
    assert (done.returncode, "rasa, srt" in done.err) == (2, True)


def test_parquet_without_pyarrow_names_the_extra(tachy, write):
    write("site/pyarrow.py", "raise ModuleNotFoundError('no pyarrow', name='pyarrow')")
    done = tachy("clean", write("a.parquet", b"PAR1"), "-o", "b.parquet")
    assert done.returncode
    assert 'needs pyarrow; run `pip install "tachy[parquet]"`' in done.err


def test_a_private_key_without_cryptography_names_the_extra(tachy, write):
    write("site/cryptography.py", "raise ModuleNotFoundError('no cryptography', name='cryptography')")
    config = write("tachy.toml", '[upstream]\nurl = "http://127.0.0.1:1"\njwt_method = "RS256"\n')
    done = tachy("parse", "", "--config", config, TACHY_UPSTREAM_JWT_SECRET="key")
    assert done.returncode
    assert 'run `pip install "tachy[crypto]"`' in done.err
