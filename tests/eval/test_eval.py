"""The command, on each kind of data."""

import json
import re
import stat
from pathlib import Path

EXAMPLE_BOT = Path(__file__).parents[2] / "examples" / "rasa-bot" / "data" / "nlu.yml"


def scores(done):
    return {row["name"]: (row["without"], row["with"]) for row in json.loads(done.out)["scores"]}


def test_a_trained_nlu_with_and_without_tachy(tachy):
    assert tachy("train", "nlu", EXAMPLE_BOT, "-o", "shop").returncode == 0
    done = tachy("eval", EXAMPLE_BOT, "--nlu", "shop", "--json")
    figures = scores(done)
    assert list(figures) == ["as given", "no diacritics", "typing noise", "multi-intent"]
    assert figures["as given"][0] > 90
    assert figures["multi-intent"][0] == 0 < figures["multi-intent"][1]
    assert json.loads(done.out)["nlu"] == f"the model in {done.cwd / 'shop'}"
    assert tachy("eval", EXAMPLE_BOT, "--nlu", "shop", "--json").out == done.out


def test_an_nlu_that_knows_no_label_gets_advice_and_no_figures(tachy):
    done = tachy("eval", EXAMPLE_BOT)
    assert re.match(r".*knows none of your labels.*--nlu.*--upstream.*shipped NLU", done.out, re.DOTALL)
    assert "0.0" not in done.out


def test_a_report_never_overwrites_what_was_read(tachy, write, toy_file):
    data = write("a.csv", "text,intent\nbật đèn,light\n")
    for path in (data, toy_file):
        content = path.read_bytes()
        assert tachy("eval", data, "--config", toy_file, "--html", path).returncode != 0
        assert path.read_bytes() == content


def test_spelling_pairs(tachy, write):
    done = tachy("eval", write("a.csv", "text,gold\nko co,không có\nxin chào,xin chào\nko sao,ko sai\n"), "--json")
    assert scores(done) == {"messages right": (33.33, 66.67), "precision": (None, 66.67), "recall": (None, 66.67)}


def test_split_rows(tachy, write):
    text = "bật đèn rồi tắt quạt"
    rows = [{"text": text, "queries": ["bật đèn", "tắt quạt"]}, {"text": text, "queries": [text]}]
    done = tachy("eval", write("a.jsonl", "\n".join(map(json.dumps, rows))), "--json")
    assert scores(done) == {"query count": (50, 50), "queries": (33.33, 66.67), "messages": (50, 50)}
    assert len(json.loads(done.out)["false_splits"]) == 1


def test_a_page_is_no_more_readable_than_its_data(tachy, write, toy_file):
    data = write("folder/nlu.md", "## intent:light\n- bật đèn\n")
    data.chmod(0o600)
    for source in (data, data.parent):
        page = toy_file.with_name(f"{source.name}.html")
        assert tachy("eval", source, "--config", toy_file, "--html", page).returncode == 0
        assert stat.S_IMODE(page.stat().st_mode) == 0o600
