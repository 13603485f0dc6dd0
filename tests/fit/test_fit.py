"""`tachy fit` on a small model-written bot."""

import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tachy import Config, Pipeline, TachyError

SHOP = Path(__file__).with_name("shop.yml")


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """It is moved after fitting, as an owner would move it to a server."""
    scratch = tmp_path_factory.mktemp("fit")
    done = subprocess.run(
        [sys.executable, "-m", "tachy", "fit", SHOP, "-o", scratch / "a"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    done.folder = (scratch / "a").rename(scratch / "my-bot")
    return done


@pytest.fixture(scope="module")
def bot(fitted):
    return Pipeline.load(fitted.folder / "tachy.toml")


def test_it_ends_with_the_gain_on_held_out_examples(fitted):
    assert "A trial without 10 of the examples" in fitted.stdout
    assert "no diacritics" in fitted.stdout


def test_the_folder_is_plain_data_and_says_that_it_holds_the_examples(fitted):
    assert {path.suffix for path in fitted.folder.rglob("*.*")} <= {".json", ".toml", ".npz", ".onnx"}
    assert "HOLDS THE TEXT OF YOUR EXAMPLES" in (fitted.folder / "tachy.toml").read_text("utf-8")
    manifest = json.loads((fitted.folder / "manifest.json").read_text())
    assert (manifest["format"], manifest["kind"], manifest["provenance"]["seed"]) == (1, "fit", 0)
    assert [path.name for path in fitted.folder.parent.iterdir()] == ["my-bot"]


def test_it_learns_the_bots_language_without_its_typos(fitted, bot):
    short_forms = tomllib.loads((fitted.folder / "tachy.toml").read_text("utf-8"))["spelling"]["short_forms"]
    assert short_forms["đk"] == "đăng ký"
    assert bot.clean("em muốn trã góp") == "em muốn trả góp"
    assert bot.clean("realmi 6 giá bao nhiêu").lower() == "realme 6 giá bao nhiêu"


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        ("cấu hình Redmi 9 và trả góp cần gì", "cấu hình Redmi 9|trả góp cần gì"),
        ("giá và cấu hình của Realme 6", "giá của Realme 6|cấu hình của Realme 6"),
        ("Oppo A91 còn hàng không, giá bao nhiêu", "Oppo A91 còn hàng không|Oppo A91 giá bao nhiêu"),
        ("Oppo A91 còn hàng không, mấy giờ mở cửa", "Oppo A91 còn hàng không|mấy giờ mở cửa"),
        ("Oppo A91 giá bao nhiêu, còn Vivo Y20 thì sao", "Oppo A91 giá bao nhiêu|Vivo Y20 giá bao nhiêu"),
    ],
)
def test_it_splits_where_the_bots_requests_meet(bot, text, queries):
    assert bot.split(text) == queries.split("|")
    assert all(query.intent for query in bot.parse(text).queries)


@pytest.mark.parametrize(
    "text",
    [
        "Realme 6 giá bao nhiêu rồi kể chuyện cổ tích Tấm Cám",
        "Realme 6 giá bao nhiêu? báo giá Realme 6 giúp em",
        "chào shop nhé. Tuần trước em có ghé xem. Hôm đó đông quá. Chủ nhật có mở cửa không ạ? Em cảm ơn",
        "ram và rom của Realme 6",
        "đăng ký gói Mua Rồi Đổi",
        "nếu Realme 6 còn hàng thì báo giá và đăng ký thành viên",
    ],
)
def test_it_leaves_whole_what_is_one_request_to_this_bot(bot, text):
    assert bot.split(text) == [text]


def test_a_result_does_not_depend_on_its_batch(bot):
    texts = ["máy bị rè có cho trả góp không", "giá và cấu hình của Redmi 9", "", "xin chào", "/greet"]
    assert list(bot.pipe(texts)) == list(map(bot.parse, texts))


def test_the_folder_works_with_another_split_model(fitted):
    other = Path(__file__).parents[1] / "split" / "stored" / "format_1"
    pipeline = Pipeline(Config.read(fitted.folder / "tachy.toml").with_settings("split", model=other))
    result = pipeline.parse("giá và cấu hình của Realme 6")
    assert result.errors == []
    assert result.queries[-1].intent.name == "ask_specs"


def test_a_damaged_folder_is_named(fitted, tmp_path):
    folder = shutil.copytree(fitted.folder, tmp_path / "copy")
    (folder / "bot.json").write_text("{}")
    with pytest.raises(TachyError, match=r"fit model at .* is damaged"):
        Pipeline.load(folder / "tachy.toml")


def test_fitting_again_keeps_the_owners_edits_and_files(fitted, tachy, tmp_path, write):
    folder = shutil.copytree(fitted.folder, tmp_path / "my-bot")
    text = (folder / "tachy.toml").read_text("utf-8").replace('"đăng ký"', '"điều kiện"')
    write("my-bot/tachy.toml", f"{text}\n[split]\nmin_confidence = 0.7  # ours\n")
    write("my-bot/notes.txt", "mine")
    messages = write("chat.txt", "mai có mở cửa không\nmai có mở cửa không shop\n")
    assert "other messages: 2" in tachy("fit", SHOP, "-o", "my-bot", "--messages", messages).err
    text = (folder / "tachy.toml").read_text("utf-8")
    assert tomllib.loads(text)["spelling"]["short_forms"]["đk"] == "điều kiện"
    assert "min_confidence = 0.7  # ours" in text
    assert (folder / "notes.txt").read_text() == "mine"


def test_a_failed_run_leaves_the_folder_as_it_was(fitted, tachy, tmp_path, write):
    folder = shutil.copytree(fitted.folder, tmp_path / "my-bot")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    done = tachy("fit", write("marks.csv", "text,intent\n?!,a\n...,b\n"), "-o", "my-bot")
    assert (done.returncode, "no example has a word" in done.err) == (1, True)
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before
    assert list(tmp_path.glob(".my-bot*")) == []


@pytest.mark.parametrize(
    ("rows", "error"),
    [
        ('{"text": "a", "intent": "x"}\n{"text": "b"}', "rows.jsonl:2: "),
        ('{"text": "xin chào", "intent": "x"}', "has one intent"),
    ],
)
def test_bad_data_is_named(tachy, write, rows, error):
    done = tachy("fit", write("rows.jsonl", rows), "-o", "my-bot")
    assert error in done.err
    assert not (done.cwd / "my-bot").exists()


def test_it_never_writes_into_a_folder_of_something_else(tachy, write):
    write("project/domain.yml", "intents: []")
    assert "holds something other" in tachy("fit", SHOP, "-o", "project").err
