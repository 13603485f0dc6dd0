import json
import re


def scores(done):
    return {row["name"]: (row["without"], row["with"]) for row in json.loads(done.out)["scores"]}


def test_intents_with_and_without_tachy(tachy, travel_data, travel_model):
    done = tachy("eval", travel_data, "--nlu", travel_model, "--json")
    figures = scores(done)
    assert list(figures) == ["as given", "no diacritics", "typing noise", "multi-intent"]
    assert figures["multi-intent"][0] == 0 < figures["multi-intent"][1]
    # One example was written without marks, so by its label these are false corrections.
    assert {"condition": "as given", "typed": "dat", "got": "đặt", "wanted": "dat"}.items() <= json.loads(done.out)[
        "false_corrections"
    ][0].items()
    assert tachy("eval", travel_data, "--nlu", travel_model, "--json").out == done.out


def test_the_page_is_self_contained_and_text_stays_text(tachy, write):
    data = write("a.csv", "text,intent\nbật đèn rồi tắt quạt <script>,x\nmấy giờ rồi,<b>\n")
    done = tachy("eval", data, "--html", "report.html")
    page = (done.cwd / "report.html").read_text("utf-8")
    assert re.search(r"False splits \(\d+\)\n.*bật đèn \| tắt quạt", done.out)
    assert (page.count("<svg"), "&lt;b&gt; → datetime_query" in page, "&lt;script&gt;" in page) == (2, True, True)
    assert not re.search("<script|<b>|src=|href=", page)


def test_spelling_pairs(tachy, write):
    done = tachy("eval", write("a.csv", "text,gold\nko co,không có\nxin chào,xin chào\nko sao,ko sai\n"), "--json")
    assert scores(done) == {"messages right": (33.33, 66.67), "precision": (None, 66.67), "recall": (None, 66.67)}


def test_split_rows(tachy, write):
    rows = [
        {"text": "bật đèn rồi tắt quạt", "queries": queries}
        for queries in (["bật đèn", "tắt quạt"], ["bật đèn rồi tắt quạt"])
    ]
    done = tachy("eval", write("a.jsonl", "\n".join(map(json.dumps, rows))), "--json")
    assert scores(done) == {"query count": (50, 50), "queries": (33.33, 66.67), "messages": (50, 50)}
    assert len(json.loads(done.out)["false_splits"]) == 1
