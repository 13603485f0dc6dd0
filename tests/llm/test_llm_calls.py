"""Failures, limits, the cache and the settings."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from aiohttp import web
from prometheus_client import REGISTRY
from servers import free_port, wait_until
from stand_ins import EXAMPLES, completion, request

from tachy import Config, ConfigError, Pipeline, PluginLoadError, TachyError
from tachy.testing import ODD_TEXTS
from tachy_llm.errors import NoAnswerError
from tachy_llm.limits import FAILURES_BEFORE_PAUSE, MINUTE, PAUSE, Limits

UNSURE = "gửi tiền cho mẹ"


def local_stands(result):
    assert (result.errors, result.queries[0].intent) == ([], ("balance", 0.4))
    return "{outcome}: {reason}".format(**result.data["llm"])


@pytest.mark.parametrize(
    ("response", "note"),
    [
        (lambda: web.Response(status=500, text=UNSURE), "error: the server answered 500"),
        (lambda: web.json_response({"error": "no"}, status=401), "error: the server answered 401; check the key"),
        (
            lambda: web.Response(status=307, headers={"Location": "/v1/chat/completions"}),
            "error: the server answered 307",
        ),
        (lambda: web.Response(text="<html>"), "error: the server's reply is not a chat completion"),
        (lambda: web.json_response({"choices": []}), "error: the server's reply is not a chat completion"),
        (lambda: web.Response(body=b" " * 1_000_000), "error: the server's reply is too large"),
        (lambda: completion('{"requests": [', "length"), "refused: it is cut short"),
        (lambda: completion(None), "refused: it is not JSON"),
        (lambda: completion("Dạ, em đã chuyển tiền."), "refused: it is not JSON"),
        (lambda: completion('{"a":' * 20_000 + "}"), "refused: it is not JSON"),
    ],
)
def test_on_a_bad_reply_the_local_result_stands(reviewed, llm, caplog, response, note):
    llm.respond = lambda body: response()
    assert local_stands(reviewed().parse(UNSURE)).startswith(note)
    assert len(llm.bodies) == 1
    assert UNSURE not in caplog.text


def test_so_it_does_if_the_server_is_down_or_slow(reviewed, llm):
    down = reviewed(url=f"http://127.0.0.1:{free_port()}/v1")
    assert local_stands(down.parse(UNSURE)).startswith("error: cannot reach the server at 127.0.0.1")
    llm.is_awake.clear()
    assert local_stands(reviewed(timeout=0.2).parse(UNSURE)) == "timeout: no answer within 0.2 s"


def test_odd_texts_upset_nothing(reviewed, llm):
    llm.echoes("transfer")
    results = list(reviewed().pipe(f"gửi {odd} tiền" for odd in ODD_TEXTS))
    assert [result.errors for result in results] == [[]] * len(ODD_TEXTS)
    assert {result.data["llm"]["outcome"] for result in results} <= {"changed", "refused", "skipped"}
    assert len(llm.bodies) >= len(ODD_TEXTS) - 1


def test_the_cache_keeps_the_answers_that_were_used_last(reviewed, llm):
    llm.echoes("transfer")
    pipeline = reviewed(cache_size=2)
    for person in ("mẹ", "bố", "mẹ", "chị", "mẹ", "bố"):
        assert pipeline.parse(f"gửi {person}").queries[0].intent.name == "transfer"
    assert [body["messages"][-1]["content"][17:-2] for body in llm.bodies] == ["mẹ", "bố", "chị", "bố"]


def test_calls_past_the_rate_are_skipped_but_the_cache_still_answers(reviewed, llm):
    llm.echoes("transfer")
    pipeline = reviewed(calls_per_minute=1)
    pipeline.parse("gửi bố")
    assert local_stands(pipeline.parse(UNSURE)) == "skipped: `calls_per_minute` is reached"
    assert pipeline.parse("gửi bố").data["llm"]["outcome"] == "changed"
    assert len(llm.bodies) == 1


def test_nothing_queues_behind_a_slow_call(reviewed, llm):
    llm.is_awake.clear()
    pipeline = reviewed(calls_at_once=1)
    with ThreadPoolExecutor(1) as thread:
        slow = thread.submit(pipeline.parse, "gửi bố")
        wait_until(lambda: llm.bodies)
        assert local_stands(pipeline.parse(UNSURE)) == "skipped: `calls_at_once` is reached"
        assert pipeline.parse("xem số dư").queries[0].intent == ("balance", 0.95)
        assert not slow.done()
        llm.is_awake.set()


def test_a_batch_is_not_too_much_for_the_default_caps(reviewed, llm):
    llm.echoes("transfer")
    results = reviewed().pipe(f"gửi {number} đồng" for number in range(30))
    assert [result.data["llm"]["outcome"] for result in results] == ["changed"] * 30


def test_limits_lift_with_time():
    now = [0.0]

    def call(limits, error=None):
        with limits.call():
            if error:
                raise error

    rate = Limits(per_minute=1, at_once=1, clock=lambda: now[0])
    call(rate)
    now[0] += MINUTE - 1
    with pytest.raises(NoAnswerError, match="calls_per_minute"):
        call(rate)
    now[0] += 1
    call(rate)

    failing = Limits(per_minute=100, at_once=1, clock=lambda: now[0])
    for _ in range(FAILURES_BEFORE_PAUSE):
        with pytest.raises(TimeoutError):
            call(failing, TimeoutError)
    with pytest.raises(NoAnswerError, match="paused"):
        call(failing)
    now[0] += PAUSE
    call(failing)


def test_calls_are_counted(reviewed, llm):
    samples = [
        ("tachy_llm_calls_total", {}),
        ("tachy_llm_cache_hits_total", {}),
        ("tachy_llm_tokens_total", {"kind": "prompt"}),
        ("tachy_llm_outcomes_total", {"task": "review", "outcome": "changed"}),
    ]
    llm.echoes("transfer")
    pipeline = reviewed()
    before = [REGISTRY.get_sample_value(*sample) or 0 for sample in samples]
    for _ in range(3):
        pipeline.parse(UNSURE)
    after = [REGISTRY.get_sample_value(*sample) for sample in samples]
    assert [new - old for old, new in zip(before, after, strict=True)] == [1, 2, 100, 3]


def test_it_runs_only_with_its_table(pipeline):
    assert "llm" not in pipeline.names("review")
    table = {"url": "http://127.0.0.1:1/v1", "model": "small"}
    with Pipeline(Config(settings={"llm": table}), until="rewrite") as enabled:
        assert enabled.names("review") == ["split", "llm"]


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"url": ""}, "`url` must be"),
        ({"url": "127.0.0.1:8080"}, "`url` must be"),
        ({"url": "http://me:key@127.0.0.1/v1"}, "put the key in TACHY_LLM_KEY"),
        ({"model": ""}, "`model`"),
        ({"sure_intent": 60}, "`sure_intent`"),
        ({"timeout": 0}, "`timeout`"),
        ({"timeout": float("nan")}, "`timeout`"),
        ({"cache_size": -1}, "`cache_size`"),
        ({"extra_fields": {"stream": True}}, "`stream`"),
    ],
)
def test_a_bad_setting_is_named(reviewed, settings, problem):
    with pytest.raises(ConfigError, match=problem):
        reviewed(**settings)


def test_its_split_must_be_able_to_reach_the_splitters_least_confidence(reviewed):
    with pytest.raises(TachyError, match="`sure_split` must be 0, or at least"):
        reviewed(split={"min_confidence": 0.9})


def test_bad_examples_stop_start_up(reviewed, write):
    with pytest.raises(PluginLoadError, match=r"missing\.yml"):
        reviewed(examples=EXAMPLES.with_name("missing.yml"))
    with pytest.raises(PluginLoadError, match="has a word"):
        reviewed(examples=write("rows.jsonl", '{"text": "👍", "intent": "yes"}\n'))


def test_it_copies_nothing_where_the_splitter_may_not(reviewed, llm):
    llm.answers(request("khóa thẻ visa", "lock_card"), request("xem số dư thẻ visa", "balance"))
    result = reviewed(split={"recover": False}).parse("khóa thẻ visa rồi xem số dư nó", ["tôi mất ví"])
    assert llm.question == {"message": "khóa thẻ visa rồi xem số dư nó"}
    assert local_stands(result) == "refused: it copies words, and `recover` is off"
