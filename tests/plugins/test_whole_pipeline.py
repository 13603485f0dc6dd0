"""Promises that hold for any text, on the shipped models."""

import pickle
import random
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tachy import MAX_CLEAN_LENGTH, Config, Pipeline, hookimpl
from tachy.testing import ODD_TEXTS, check_plugin
from tachy_models import ModelFolder
from tachy_models.tagger import Tagger
from tachy_nlu import NluPlugin
from tachy_segment import SegmentPlugin
from tachy_spelling import SpellingPlugin
from tachy_split import SplitPlugin

DEMO = "tim ve tau ddi Hue roi xem thoi tiet o do"
ODDITIES = "ko dc bn và còn thì sao nó tóan kho6ng 50k A12 a@b.vn http://a.vn/ko 😀 , . ? \n Ðà kh ông vVề"
WORDS = f"{DEMO} {ODDITIES}".split(" ")
PIECES = (
    st.sampled_from(WORDS) | st.sampled_from(WORDS).map(lambda w: unicodedata.normalize("NFD", w)) | st.text(max_size=4)
)
TEXTS = st.builds(str.join, st.sampled_from([" ", " ", " ", "", "  "]), st.lists(PIECES, max_size=16)) | st.text()


def test_the_demo(pipeline):
    result = pipeline.parse(DEMO).to_dict()
    first, second = result["queries"]
    assert result["corrected"] == "tìm vé tàu đi Huế rồi xem thời tiết ở đó"
    assert list(result["corrections"][0].values())[:5] == [0, 3, "tim", "tìm", "diacritics"]
    assert (first["text"], first["intent"]["name"]) == ("tìm vé tàu đi Huế", "transport_ticket")
    assert (second["text"], second["start"], second["end"]) == ("xem thời tiết ở Huế", 23, 41)
    assert second["intent"]["name"] == "weather_query"
    assert [list(entity.values())[:5] for entity in second["entities"]] == [["place_name", "Huế", 15, 18, True]]


@given(TEXTS, st.lists(TEXTS, max_size=2))
def test_corrections_give_the_corrected_text_and_every_offset_fits(pipeline, text, context):
    result, rebuilt = pipeline.parse(text, context), text
    assert result.errors == []
    for fix in reversed(result.corrections):
        assert text[fix.start : fix.end] == fix.original
        rebuilt = rebuilt[: fix.start] + fix.replacement + rebuilt[fix.end :]
    assert rebuilt == result.corrected
    edges = [edge for query in result.queries for edge in (query.start, query.end)]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
    for inner in (one for query in result.queries for one in [*query.entities, *query.recovered]):
        assert (inner.start is None and context) or 0 <= inner.start <= inner.end <= len(text)


@pytest.fixture(scope="module")
def watched():
    class Watch:
        priority = 999

        @hookimpl
        def protect(self, message):
            message.data["protected"] = [message.text[start:end] for start, end in message.protected]

    return Pipeline(plugins=[Watch], until="rewrite")


@given(TEXTS)
def test_protected_spans_never_change(watched, text):
    result = watched.parse(text)
    for kept in result.data["protected"]:
        assert kept in result.corrected
        assert any(kept.strip() in query.text for query in result.queries)


def test_shuffled_registration_changes_nothing(pipeline):
    named = [
        type(name, (plugin,), {})
        for name, plugin in [("spelling", SpellingPlugin), ("split", SplitPlugin), ("nlu", NluPlugin)]
    ]
    for seed in range(3):
        assert Pipeline(plugins=random.Random(seed).sample(named, 3)).parse(DEMO) == pipeline.parse(DEMO)


@given(st.lists(TEXTS, max_size=6))
def test_a_result_does_not_depend_on_its_batch(pipeline, texts):
    assert list(pipeline.pipe(texts)) == list(map(pipeline.parse, texts))


@pytest.mark.parametrize("kind", ["split", "nlu"])
@pytest.mark.parametrize("length", [1, 2, 7, 40])
def test_a_taggers_scores_do_not_depend_on_the_batch_in_any_digit(kind, length):
    tagger, rng = Tagger(ModelFolder(kind)), random.Random(length)
    sentences = [rng.choices(WORDS, k=length) for _ in range(9)]
    ((_, together),) = tagger.run(sentences)
    for row, sentence in enumerate(sentences):
        ((_, alone),) = tagger.run([sentence])
        assert [scores[0].tolist() for scores in alone] == [scores[row].tolist() for scores in together]


def test_threads_and_pickles_give_the_same_results(pipeline):
    rng = random.Random(0)
    texts = [" ".join(rng.choices(WORDS, k=rng.randint(1, 12))) for _ in range(300)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(pickle.loads(pickle.dumps(pipeline)).parse, texts)) == list(pipeline.pipe(texts))


@pytest.mark.parametrize("text", ["", " \n\t"])
def test_a_blank_message_has_no_queries(pipeline, text):
    result = pipeline.parse(text)
    assert (result.corrected, result.queries, result.errors) == (text, [], [])


@pytest.mark.parametrize(
    "text", ["😀👍", "\x00\x1b\x07", "???", "12345", "xkcdq zzxjw", "/greet", "The quick brown fox jumps over it"]
)
def test_text_without_a_request_is_unchanged_and_has_no_intent(pipeline, text):
    assert [(query.text, query.intent) for query in pipeline.parse(text).queries] == [(text, None)]


def test_the_nlu_alone_reads_decomposed_marks():
    alone, text = Pipeline(Config(["nlu"])), "tắt đèn phòng ngủ"
    composed, decomposed = (alone.parse(unicodedata.normalize(form, text)).queries[0].intent for form in ("NFC", "NFD"))
    assert (decomposed, composed.name) == (composed, "iot_hue_lightoff")


def test_clean_takes_a_line_of_one_megabyte(pipeline):
    times = MAX_CLEAN_LENGTH // len(typed := "toi muon dat phong khach san. ")
    assert pipeline.clean(typed * times) == "tôi muốn đặt phòng khách sạn. " * times


@pytest.mark.parametrize("plugin", [SpellingPlugin, SplitPlugin, NluPlugin, SegmentPlugin])
def test_the_built_in_plugins_conform(plugin):
    check_plugin(plugin, [DEMO, "tìm đơn A12 rồi hủy nó", *ODD_TEXTS[5:6]])


def test_segmentation_reaches_only_the_nlu_and_offsets_stay_right():
    import toys

    nlu = toys.Names()
    (query,) = (
        Pipeline(Config(["spelling", "segment", "Names"]), plugins=[nlu]).parse("thoi tiet o Ddaf  Nawngx").queries
    )
    assert (nlu.seen, query.text) == (["thời_tiết ở Đà_Nẵng"], "thời tiết ở Đà  Nẵng")
