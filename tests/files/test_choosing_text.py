"""The right text is chosen, or the run stops."""

import pytest

from tachy_toolkit.files import FileError, Layout, NotProseError, find_files


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("id,type,body\n1,image,xin chao\n2,text,ko\n3,ko,ko\n", []),
        ("id,type,body\na,image,xin chao\n\nb,text,ko\nc,ko,ko\n", ["text"]),
        ("id,noi_dung_kh\r\r\na,text\r\r\nb,ko\r\r\n", []),
        (",noi_dung_kh\n0,text\n1,ko\n", []),
        ("1,text,ko\n2,ko,ko\n", []),
        ("xin chao\ntext\nko\n", []),
        ("ko\nko\n", []),
        ("Khach hang noi gi\nko\n", []),
    ],
)
def test_a_row_of_data_is_never_taken_for_the_header(rewrite, content, columns):
    with pytest.raises(FileError, match="--no-header"):
        rewrite("a.csv", content, *columns)


@pytest.mark.parametrize(
    ("content", "columns", "layout"),
    [
        ("ao nay con KO\nKO\n", [], {}),
        ("Y kien ko\nKO\n", [], {}),
        ("ko_dau\nKO\n", [], {}),
        ("Báo cáo\n\ntext\nKO\n", [], {}),
        ("Ngày xuất:,ko\nid,text\n1,KO\n", [], {}),
        ("KO\nKO, a\nKO\n", [], {"header_row": 0}),
        ("ko;KO\nko;KO\n", ["2"], {"header_row": 0}),
        ("a,ko\nid,text\n1,KO\n", [], {"header_row": 2}),
    ],
)
def test_the_first_message_is_cleaned_and_the_header_is_not(check_changes, content, columns, layout):
    check_changes("a.csv", content, *columns, **layout)


@pytest.mark.parametrize(
    "rows",
    [
        '1\t"ao KO\tko\n2\tKO\tko\n3\tKO 24"\tko\n',
        '1\t"KO\tko"\n2\t"KO\nKO"\tko\n',
        '1\t"KO\tKO"\tko\n',
    ],
)
def test_stray_quotes_merge_no_tsv_cells(check_changes, rows):
    check_changes("a.tsv", f"id\ttext\tlabel\n{rows}")


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.tsv", 'id\ttext\tlabel\n1\t"ko\tko\n2\tko"\n'), ("a.csv", 'id,text,label\n1,"ko,ko\n2,ko 24",ko\n')],
)
def test_rows_that_may_have_been_merged_are_left_alone(rewrite, name, content):
    assert rewrite(name, content) == content
    assert rewrite.problems == ["a quote seems to have joined several rows"]


@pytest.mark.parametrize(
    "content",
    [
        "user,text\nko,KO\n",
        "user\tNội dung\nko\tKO\n",
        '{"user": "ko", "text": "KO"}\n',
        '[\n  {"user": "ko", "text": "KO"}\n]',
        "nlu:\n- intent: ko\n  examples: |\n    - KO\n",
        "## intent:ko\n- KO\n",
        "# KO\n`ko`\n",
        '<p class="ko">KO</p>',
        "KO, shop\nKO, nhé\n",
        "tin nhắn, KO gọi\n",
        "user, text\nko, KO\n",
    ],
)
def test_standard_input_is_recognised(clean, content):
    assert clean(stdin=content.replace("KO", "ko")).out == content.replace("KO", "không")


@pytest.mark.parametrize("content", ["user,body\nko,ko\nko,ko\n", "1\tko\n2\tko\n", "#!/bin/sh\nko\n"])
def test_standard_input_that_is_no_prose_needs_a_format(clean, content):
    done = clean(stdin=content)
    assert (done.returncode, done.out) == (1, "")
    assert "--format text" in done.err


def test_a_table_that_excel_saved_as_txt(check_changes):
    check_changes("a.txt", "user\ttext\r\nko\tKO\r\n")


@pytest.mark.parametrize("name", ["a.py", "Makefile", "a.sql.gz", "requirements-dev.txt", "CMakeLists.txt"])
def test_what_is_not_known_to_be_prose_needs_a_format(rewrite, name):
    with pytest.raises(NotProseError, match="--format"):
        rewrite(name, "ko")
    assert rewrite(name, "ko", format="text") == "không"


def test_a_folder_gives_only_its_own_prose(write, tmp_path):
    wanted = {
        "a.md": "",
        "a.txt": "",
        "bot/nlu.md": "## lookup:city\ndata/cities.txt",
        "bot/old.json": '{"rasa_nlu_data": {}}',
        "deep/keep.csv": "",
        "deep/page.html": "",
    }
    others = [
        "requirements.txt", "main.py", "settings.json", "venv/a.txt", "env3/pyvenv.cfg", "env3/a.txt",
        "web/node_modules/a/README.md", "build/a.txt", "b.csv", "deep/secret.txt", "bot/cities.txt", ".old/a.txt",
    ]  # fmt: skip
    for name, content in (wanted | dict.fromkeys(others, "")).items():
        write(f"repo/in/{name}", content)
    write("repo/.git/HEAD", "")
    write("repo/.gitignore", "build/\n*.csv\n!\n")
    write("repo/in/deep/.gitignore", "\ufeff!keep.csv\r\n/secret.txt\r\n")
    folder = tmp_path / "repo/in"
    (folder / "link.txt").symlink_to(write("outside/a.txt", ""))
    (folder / "linked").symlink_to(tmp_path / "outside")
    (folder / "loop.txt").symlink_to("loop.txt")
    assert [str(path.relative_to(folder)) for path in find_files(folder)] == list(wanted)
    assert find_files(folder / "build") == [folder / "build/a.txt"]


def test_a_folder_gives_the_json_that_has_the_column(write, tmp_path):
    chat = write("chat.json", '{"turns": [{"Said": "ko"}]}')
    write("settings.json", "{}")
    assert find_files(tmp_path, Layout([["turns.said"]])) == [chat]


def test_a_whole_bot_is_cleaned_without_its_stories(clean, write):
    files = {
        "README.md": "KO\n",
        "data/nlu.md": "## intent:ko\n- KO\n",
        "data/stories.md": "## ko\n* ko\n  - utter_ko\n",
        "domain.yml": "intents: [ko]\n",
        "deploy.yml": "{{ ko }}: [",
    }
    paths = {write(f"bot/{name}", content.replace("KO", "ko")): content for name, content in files.items()}
    assert clean("bot", "--in-place").returncode == 0
    for path, content in paths.items():
        assert path.read_text("utf-8") == content.replace("KO", "không")
