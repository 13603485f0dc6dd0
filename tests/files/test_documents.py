"""JSON documents, Markdown, HTML and Rasa's three forms."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tachy import Correction
from tachy_toolkit.files import FileError, Outcome


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ('[{"text": "KO", "id": "ko"}, {"text": null}, {"id": 1.10}]', []),
        ('[\r\n  "KO",\r\n  "KO"\r\n]\r\n', []),
        ('\ufeff{"a": {"b": [[{"c": "KO"}], {"c": ["KO" , "x"]}]}, "c": "ko", "n": NaN}', ["a.b.c"]),
        ('{"q": "KO", "more": [{"a": "KO", "q": "ko"}], "z": "KO"}', ["z", "more.a", "q"]),
        ('{"text": "KO", "id": "ko"}\n{"text": "KO"}\n', []),
        ("[]", []),
    ],
)
def test_json_changes_only_at_the_path(check_changes, content, columns):
    check_changes("a.json", content, *columns)


def test_json_into_a_new_key(rewrite):
    assert rewrite("a.json", '[{"text": "ko"}]', into=["new"]) == '[{"text": "ko", "new": "không"}]'


def as_facebook(text):
    return text.encode().decode("latin-1")


@pytest.mark.parametrize("indent", [None, 2])
def test_a_facebook_export(rewrite, indent):
    sender = {"sender_name": as_facebook("Nguyễn ko"), "timestamp_ms": 1}
    messages = [sender | {"content": as_facebook(text)} for text in ("áo này còn ko 🙂", "à")] + [sender]
    export = {"messages": messages, "title": "ko"}
    cleaned = rewrite("a.json", json.dumps(export, indent=indent))
    messages[0]["content"] = "áo này còn không 🙂"
    messages[1]["content"] = "à"
    assert cleaned == json.dumps(export, indent=indent)
    assert rewrite("a.json", cleaned) == cleaned


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_labelled_json_keeps_its_entities(rewrite, name):
    def labelled(text, start):
        row = {"entities": [{"end": start + 5, "start": start, "value": "ko đi"}], "text": text, "intent": "ko"}
        synonyms = [{"value": "ko", "synonyms": ["ko"]}]
        content = (
            row if name == "a.jsonl" else {"rasa_nlu_data": {"common_examples": [row], "entity_synonyms": synonyms}}
        )
        return json.dumps(content, ensure_ascii=False)

    assert rewrite(name, labelled("ko ko đi ko", 3)) == labelled("không ko đi không", 6)


NLU_MARKDOWN = """\
<!-- ko
- ko -->
## intent:ko
- KO [ko](ko:ko) KO <!-- ko -->
* KO [ko]{"entity": "ko"}
- ko [ko] (ko)

## synonym:ko
- ko
## lookup:ko
ko
## regex:ko
- ko
"""
MARKDOWN = """\
---
slug: ko
---
# KO #
Setext KO
=========
## ko này

Xem [KO](ko "ko"), ![ko](ko.png), [KO][ko], [ko], [ko][] và [KO](#ko-này) <http://ko.vn> http://x.vn/ko
**KO** _KO_ `ko` ``ko ` ko`` a\\_ko a/ko a-ko-b --ko {{ ko }} $ko$ :ko: <kbd>ko</kbd> <b title="ko">KO</b> &amp; KO[^ko]

> - KO
>   KO
> 1. KO

| KO | `ko` |
| -- | ---- |
| `ko` | KO |
| `ko \\| ko` | ko |

```ko
ko
```

\tko

$$
ko
$$

<div class="ko">
KO <code>ko</code>
</div>

<!-- ko -->

!!! ko

[ko]: ko "ko"
"""
HTML = """\
<!DOCTYPE html><title>KO</title>
<style>.ko { color: ko }</style>
<p class="ko" title='ko > ko'>KO &amp; KO&nbsp;KO, ch&agrave;o &#; 1 < 2 KO <b>k</b>o <i>KO</i>
<a
  href="/ko">KO</a><a>KO</a><img alt=ko>
<pre>ko <b>ko</b> <pre>ko</pre> ko</pre><code>ko</code> KO <span translate="no">ko</span>
<select><option>ko<option value=ko>KO</select><textarea>ko</textarea>
<!-- ko --> {{ ko }} {% if ko %} <?php if ($a > 0) ko ?> KO
<script>if (a < b) ko("</p>ko")</script>KO &
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("name", "content"), [("nlu.md", NLU_MARKDOWN), ("a.md", MARKDOWN), ("a.html", HTML)], ids=len)
def test_only_prose_changes_between_markup(check_changes, name, content, line_end):
    check_changes(name, content.replace("\n", line_end))


MARKDOWN_PARTS = [*"*_`[]()<>|#!\\\n\n\t  ", " ko ", " ko ", " ko ", "&amp;"]
MARKDOWN_PARTS += ["- ", "> ", "1. ", "```", "    ", "]: ", "](", "\n-|-\n"]


def markup_of(text):
    """All that CommonMark finds in it but prose."""
    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    tokens += [child for token in tokens for child in token.children or ()]
    prose = ("text", "inline", "html_block")
    return [(token.type, token.attrs, token.info, "" if token.type in prose else token.content) for token in tokens]


@given(st.lists(st.sampled_from(MARKDOWN_PARTS), max_size=30).map("".join))
def test_any_markdown_keeps_its_markup(rewrite, content):
    cleaned = rewrite("a.md", content)
    assert cleaned.replace("không", "ko") == content
    assert markup_of(cleaned) == markup_of(content)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.md", "ko", "ko"),
        ("a.yml", "nlu: [{intent: a, examples: [ko]}]", "nlu: [{intent: a, examples: [ko]}]"),
        ("a.html", "<p>ko", "<p>&lt;b&gt;*à*, x"),
        ("a.html", '<meta charset="windows-1252">ko', '<meta charset="windows-1252">&lt;b&gt;*&#224;*, x'),
    ],
)
def test_a_correction_never_becomes_markup(rewrite, name, content, expected):
    def correct(text):
        return Outcome("<b>*à*, x", [Correction(0, 2, "ko", "<b>*à*, x", "toy", 1.0)], ())

    assert rewrite(name, content, correct=correct) == expected


def test_unfinished_html_is_reported(rewrite):
    assert rewrite("a.html", "<p>ko <!-- ko") == "<p>không <!-- ko"
    assert "never closed" in rewrite.problems[0]


def test_examples_that_a_lookup_shares_stay(check_changes):
    check_changes("a.yml", "nlu:\n- intent: a\n  examples: &x |\n    - ko\n- lookup: b\n  examples: *x\n")


def test_check_counts_only_what_would_be_written(clean, write):
    path = write("nlu.yml", "nlu:\n- intent: a\n  examples: |\n    - đi [ko](city:Hà Nội)\n")
    done = clean(path, "--check", "--diff")
    assert (done.returncode, done.out) == (0, "")


def test_an_ambiguous_json_document_lists_its_paths(rewrite):
    with pytest.raises(FileError, match=r"'id', 'turns\.said'"):
        rewrite("a.json", '{"id": "ko", "turns": [{"said": "ko"}]}')
