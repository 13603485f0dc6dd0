"""The rows that the splitter learns from keep their promises."""

from tachy_models.words import plain_words
from tachy_split.training.tags import derive
from training import sources
from training.markup import read_marked


def words(*texts):
    return tuple(word for text in texts for word in plain_words(text))


def test_the_written_rows_only_copy_and_never_repeat():
    rows = sources.written_rows()
    said = [words(*row.get("context", []), row["text"]) for row in rows]
    assert len(set(said)) == len(rows) >= 8000
    assert [row for row, own in zip(rows, said, strict=True) if not set(words(*row["queries"])) <= set(own)] == []
    assert sum(derive(row) is None for row in rows[::10]) < len(rows) / 1000


def test_the_written_messages_are_well_marked_and_mostly_single_requests():
    rows = sources.written_messages()
    assert len(rows) >= 15_000
    assert [row["text"] for row in rows if not all(row["queries"]) or set(row["text"]) & set("{}[]<>|")] == []
    assert sum(len(row["queries"]) == 1 for row in rows) > len(rows) / 2
    assert sum(derive(row) is None for row in rows[::10]) < len(rows) / 1000


def test_the_marks_of_a_message_give_its_row():
    row = read_marked("vé Huế hết rồi >> Chào ad. {tàu SE1 mấy giờ chạy} | [với lại] {<tàu SE1> giá bao nhiêu}")
    assert row["context"] == ["vé Huế hết rồi"]
    assert row["queries"] == ["Chào ad. tàu SE1 mấy giờ chạy", "tàu SE1 giá bao nhiêu"]
    assert [row["text"][start:end].strip() for start, end in row["asks"]] == ["tàu SE1 mấy giờ chạy", "giá bao nhiêu"]


def test_the_written_commands_never_repeat():
    texts = [words(row["text"]) for row in sources.written_commands()]
    assert len(set(texts)) == len(texts) > 0


def test_tags_are_derived_from_a_row():
    row = {"text": "vé đi Huế bao nhiêu, còn Vinh thì sao", "queries": ["vé đi Huế bao nhiêu", "vé đi Vinh bao nhiêu"]}
    tagged = derive(row)
    assert (tagged.cuts, tagged.drops, tagged.copies) == ({7}, {6, 8, 9}, {(7, 0): (0, 1), (7, 2): (3, 4)})
    assert derive({"text": "bật đèn", "queries": ["mở đèn"]}) is None
