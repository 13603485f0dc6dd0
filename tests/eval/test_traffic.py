"""Messages with no labels, and shadow logs."""

import json
import stat
import unicodedata

import pytest

from tachy import Config
from tachy_eval.planning import plan_evaluation
from tachy_toolkit.files import INTENT_COLUMNS, TEXT_COLUMNS, FileError, Layout

MESSAGES = ["bật đèn", "gọi ktv", "bật den", "gọi ktv", "bật đèn; tắt quạt", "đèn sáng ko"]
# As the first release wrote it.
OLD_LINE = {
    "text": "ko co",
    "corrected": "không có",
    "corrections": [
        {"start": 0, "end": 2, "original": "ko", "replacement": "không", "kind": "teencode", "confidence": 1.0},
        {"start": 3, "end": 5, "original": "co", "replacement": "có", "kind": "diacritics", "confidence": 0.9},
    ],
    "queries": [
        {
            "text": "không có",
            "start": 0,
            "end": 5,
            "confidence": 1.0,
            "intent": None,
            "ranking": [],
            "entities": [],
            "recovered": [],
        }
    ],
    "errors": [],
}


def new_line(hour, sender, messages, intents):
    return {
        "time": f"2027-01-04T{hour}:00:00+00:00",
        "sender": sender,
        "messages": messages,
        "intents": intents,
    } | OLD_LINE


def json_lines(rows):
    return "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows)


def evaluate(path, config=None, intent_names=INTENT_COLUMNS):
    layout = Layout([TEXT_COLUMNS, intent_names])
    return plan_evaluation(path, None, layout, config or Config(), 0, skip_bad=False).run().to_dict()


def counts(report):
    return {share["name"]: share["count"] for share in report["shares"]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\n\n".join(MESSAGES)),
        ("nfd.txt", unicodedata.normalize("NFD", "\n".join(MESSAGES))),
        ("a.log", "\n".join(MESSAGES)),
        ("a.csv", "id,Tin nhắn\n" + "\n".join(f"1,{text}" for text in MESSAGES)),
        ("a.jsonl", json_lines({"text": text} for text in MESSAGES)),
        ("b.jsonl", json_lines({"sender": "a", "message": text} for text in MESSAGES)),
        ("json.log", json_lines({"sender": "a", "message": text} for text in MESSAGES)),
        ("folder/a.txt", "\n".join(MESSAGES)),
    ],
)
def test_what_would_change_in_unlabelled_messages(write, toy_config, name, content):
    path = write(name, content)
    report = evaluate(path.parent if "/" in name else path, toy_config)
    assert report["verdict"]["headline"] == "tachy would change 5 of 6 messages, and the intents of 4."
    assert counts(report) == {"changed": 5, "corrected": 4, "split": 1, "completed": 0, "other intents": 4}
    assert [(row["text"], row["count"], row["without"], row["with"]) for row in report["changed_intents"]] == [
        ("gọi ktv", 2, ["technician"], ["(none)"]),
        ("bật den", 1, ["(none)"], ["light"]),
        ("bật đèn; tắt quạt", 1, ["light"], ["light", "fan"]),
    ]
    assert [(row["typed"], row["changed"]) for row in report["corrections"]] == [("ktv", 2), ("den", 1), ("ko", 0)]


def test_a_message_past_the_limit_is_counted_as_untouched(write, toy_config):
    report = evaluate(write("a.txt", "ko " * 1000 + "\nbật den"), toy_config)
    assert (report["messages"], counts(report)["changed"]) == (2, 1)
    assert "1 message over 2,000 characters" in report["verdict"]["details"][-1]


def test_a_named_intent_column_that_is_missing_is_an_error(write, toy_config):
    with pytest.raises(FileError, match="no column 'topic'"):
        evaluate(write("a.csv", "text,kind\nbật đèn,light\n"), toy_config, ["topic"])


def test_a_shadow_log_is_reported_as_it_was_logged(write):
    denial = {"without": None, "with": [{"name": "deny", "confidence": 0.9}]}
    rows = [new_line(10, "aa", 7, denial), new_line(11, "bb", 2, denial), new_line(12, "aa", 1, None)]
    report = evaluate(write("shadow.log", json_lines(rows) + '{"time": "2027-'))
    assert report["verdict"]["headline"] == "tachy would change 3 of 10 messages, and the intents of 2."
    details = " ".join(report["verdict"]["details"])
    for fact in (
        "2 would gain an intent",
        "from 2027-01-04 10:00",
        "12:00 UTC",
        "2 senders",
        "1 line that",
        "no intents for 1 message",
    ):
        assert fact in details
    assert report["intent_changes"] == [{"without": "(none)", "with": "deny", "count": 2}]


def test_a_log_of_the_first_release_is_read(write):
    report = evaluate(write("shadow.jsonl", json_lines([OLD_LINE, OLD_LINE])))
    assert report["verdict"]["headline"] == "The log holds 2 messages that tachy would change."
    assert (report["nlu"], counts(report)["corrected"]) == (None, 2)
    assert [(row["typed"], row["got"], row["count"]) for row in report["corrections"]] == [
        ("ko", "không", 2),
        ("co", "có", 2),
    ]


def test_a_log_can_be_run_again_under_another_configuration(write, toy_config):
    report = evaluate(write("shadow.jsonl", json_lines([OLD_LINE])), toy_config)
    assert [row["typed"] for row in report["corrections"]] == ["ko"]


def test_a_page_about_customers_messages_is_private(tachy, write):
    log = write("shadow.jsonl", json_lines([OLD_LINE]))
    earlier = write("earlier.html", "")
    earlier.chmod(0o644)
    for page in (earlier, earlier.with_name("new.html")):
        assert tachy("eval", log, "--html", page).returncode == 0
        assert stat.S_IMODE(page.stat().st_mode) == 0o600
        assert "ko co" in page.read_text("utf-8")


def test_messages_from_standard_input(tachy, toy_file):
    done = tachy("eval", "-", "--config", toy_file, stdin="bật den\nbật \x1b[2J; đèn\n")
    assert done.out.startswith("tachy would change 2 of 2 messages")
    assert "\\x1b[2J" in done.out


def test_a_log_from_standard_input_is_known_for_one(tachy):
    done = tachy("eval", "-", stdin=json_lines([new_line(10, "aa", 7, None)] * 300))
    assert done.out.startswith("tachy would change 300 of 2,100 messages")
