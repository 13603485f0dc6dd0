"""Input past a limit is refused, and awkward input within them takes linear time. Were it not, these would hang."""

import gzip
import json

import pytest

from tachy_toolkit.files import FileError, read_text

MEGABYTE = gzip.compress(b"a" * 1_000_000)


@pytest.mark.parametrize("suffix", ["txt", "csv", "jsonl", "json", "md", "html", "yml", "xlsx", "parquet"])
def test_a_small_file_that_unpacks_to_a_huge_line_is_refused(rewrite, suffix):
    with pytest.raises(FileError, match="over the limit of"):
        rewrite(f"a.{suffix}.gz", MEGABYTE * 3000)


def test_a_file_that_is_read_whole_has_a_limit_too(write):
    with pytest.raises(FileError, match="over the limit of"):
        read_text(write("a.txt.gz", MEGABYTE * 3000))


AWKWARD = {
    "messages on one line": ("a.jsonl", json.dumps({"text": ["KO"] * 30_000})),
    "unmatched quotes": ("a.csv", "n,text\n" + 'x","y\n' * 60_000 + "1,KO\n"),
    "spaces in YAML": ("a.yml", f"nlu:\n- intent: a\n  examples: |\n    - KO{' ' * 300_000}a\n"),
    "open comments in nlu.md": ("a.md", f"## intent:a\n- KO\n{'#' * 200_000}\n{'<!-- ' * 60_000}"),
    "open tags": ("a.html", "<p>KO</p>" + "<a " * 60_000),
    "open templates": ("a.html", "<p>KO</p>" + "{{ " * 100_000),
}


@pytest.mark.parametrize(("name", "content"), AWKWARD.values(), ids=AWKWARD)
def test_awkward_input_is_read(check_changes, name, content):
    check_changes(name, content)
