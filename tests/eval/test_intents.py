import dataclasses
import unicodedata

import click
import pytest

from tachy import TachyError
from tachy_eval.intents import evaluate_intents
from tachy_eval.labels import is_right
from tachy_eval.rendering import summary_lines, text_lines
from tachy_eval.report import Report, Score, Verdict
from tachy_eval.verdicts import judge
from tachy_toolkit.labelled.datasets import Example

LABELLED = {
    "bật đèn": "light",
    "bật den đi": "light",
    "đèn có sáng ko": "light",
    "Quạt hỏng, quạt ko chạy": "fan",
    "gọi ktv": "technician",
    "cho gặp ktv": "technician",
    "bật đèn; tắt quạt": "fan+light",
    "bật đèn và quạt": "light+fan",
}
SPELLS_OUT_WHEN_UNACCENTED = """
from tachy import Edit, hookimpl

@hookimpl
def correct(message):
    if message.text == "den sang k":
        return [Edit(4, 8, "sàng", "diacritics"), Edit(9, 10, "không", "teencode")]
"""


def evaluate(config, labelled=LABELLED):
    examples = [Example(text, intent, []) for text, intent in labelled.items()]
    return evaluate_intents(examples, config, 0, quiet=True)


def as_given(rows):
    return [row for row in rows if row["condition"] == "as given"]


def test_every_broken_message_is_listed_with_what_tachy_did_and_both_intents(toy_config):
    report = evaluate(toy_config).to_dict()
    assert as_given(report["broken"])[0] == {
        "condition": "as given",
        "text": "gọi ktv",
        "corrections": ["ktv → kỹ thuật viên"],
        "copied": [],
        "queries": ["gọi kỹ thuật viên"],
        "without": ["technician"],
        "with": ["(none)"],
        "wanted": ["technician"],
    }
    assert len(report["broken"]) == sum(score["broken"] for score in report["scores"])
    given = report["scores"][0]
    assert (given["without"], given["with"], given["fixed"], given["broken"]) == (62.5, 62.5, 2, 2)
    assert [row["text"] for row in as_given(report["missed_splits"])] == ["bật đèn và quạt"]
    assert as_given(report["false_splits"]) == []


def test_corrections_are_grouped_and_a_fixed_typo_is_not_false(toy_config):
    report = evaluate(toy_config).to_dict()
    own = [(row["typed"], row["count"], row["broken"]) for row in report["corrections"]]
    assert own == [("ktv", 2, 2), ("ko", 2, 0), ("den", 1, 0)]
    false = {(row["typed"], row["got"], row["wanted"]) for row in report["false_corrections"]}
    assert false == {("quat", "quát", "quạt")}


def test_a_short_form_that_the_owner_typed_is_not_false_in_a_copy(toy_config, write):
    write("toys/fixer.py", SPELLS_OUT_WHEN_UNACCENTED)
    report = evaluate(toy_config, {"đèn sáng k": "light"}).to_dict()
    assert {row["typed"] for row in report["false_corrections"]} == {"sang"}


def test_the_text_opens_with_the_verdict_and_lists_the_harm_first(toy_config, capsys):
    report = evaluate(toy_config, {"gọi ktv": "technician", "bật đèn": "light"})
    assert capsys.readouterr() == ("", "")
    summary = click.unstyle("\n".join(summary_lines(report)))
    text = click.unstyle("\n".join(text_lines(report)))
    assert text.startswith(summary)
    assert "hurts your messages as given" in summary.splitlines()[0]
    assert "NLU: the plugin `keywords`" in summary
    assert "▼ -50.0 LOSS" in summary
    assert "gọi ktv" not in summary
    assert text.index("Messages that tachy breaks") < text.index("gọi ktv") < text.index("Missed splits")


def test_nfd_scores_like_nfc(toy_config):
    decomposed = {unicodedata.normalize("NFD", text): intent for text, intent in LABELLED.items()}
    assert evaluate(toy_config, decomposed).to_dict() == evaluate(toy_config).to_dict()


def test_without_tachy_leaves_out_reviews_even_of_a_plugin_that_also_understands(toy_config, write):
    source = """
from tachy import Intent, Understanding, hookimpl

@hookimpl
def understand(query):
    return Understanding(Intent("fan", 1.0))

@hookimpl
def review(message):
    return [query.with_understanding(Understanding(Intent("fan", 1.0))) for query in message.queries]
"""
    write("toys/second.py", source)
    config = dataclasses.replace(toy_config, plugins=[*toy_config.plugins, "second"])
    given = evaluate(config, {"bật đèn": "light", "nóng quá": "nlu_fallback"}).to_dict()["scores"][0]
    assert (given["without"], given["with"]) == (100, 0)


def test_labels_that_the_nlu_never_gives_are_named(toy_config):
    report = evaluate(toy_config, {"bật đèn": "light", "mở cửa": "door"})
    assert "never gave or ranked 1 label (door)" in report.verdict.details[-1]


def test_a_configuration_without_an_nlu_is_refused(toy_config):
    with pytest.raises(TachyError, match=r"no NLU.*--nlu.*--upstream"):
        evaluate(dataclasses.replace(toy_config, plugins=["fixer"]))


@pytest.mark.parametrize(
    ("answers", "labels", "expected"),
    [
        (["faq"], ["faq/hours"], True),
        (["faq/hours"], ["faq"], True),
        (["faq/price"], ["faq/hours"], False),
        (["a+b"], ["a+b"], True),
        (["b", "a"], ["a+b"], True),
        (["a+b"], ["a", "b"], True),
        (["b", "a"], ["a", "b"], False),
        (["a"], ["a+b"], False),
        (["a", "a"], ["a"], False),
        (["c", "faq", "a"], ["c", "a+faq/hours"], True),
        (["c"], ["c++"], False),
        (["(none)"], ["nlu_fallback"], True),
    ],
)
def test_labels_mean_what_they_mean_to_rasa(answers, labels, expected):
    assert is_right(answers, labels) is expected


def score(name, fixed, broken):
    same = [True] * (100 - fixed - broken)
    return Score(name, "", [False] * fixed + [True] * broken + same, [True] * fixed + [False] * broken + same)


@pytest.mark.parametrize(
    ("given", "unaccented", "tone"),
    [((0, 0), (30, 0), "good"), ((0, 5), (45, 0), "mixed"), ((0, 5), (1, 1), "bad"), ((2, 2), (0, 0), "neutral")],
)
def test_the_verdict_follows_the_gains_and_losses(given, unaccented, tone):
    verdict = judge([score("as given", *given), score("no diacritics", *unaccented)], [], is_fitted=False)
    assert verdict.tone == tone
    assert ("at least 10% unaccented" in " ".join(verdict.details)) == (tone == "mixed")


def test_a_figure_is_rounded_once():
    score = Score("as given", "", [True] * 65 + [False] * 72, [True] * 137)  # 47.445%
    report = Report("intents", Verdict("good", ""), "messages", [score])
    assert "47.4 " in "".join(summary_lines(report))
