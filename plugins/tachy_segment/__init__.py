"""Hand the NLU segmented words (`Đà_Nẵng`), as models built on PhoBERT expect."""

from collections.abc import Iterator

from tachy import Edit, Query, hookimpl


class SegmentPlugin:
    opt_in = True
    priority = 900  # after masking and the like, which expect ordinary text

    @hookimpl
    def setup(self) -> None:
        from underthesea import word_tokenize

        self._word_tokenize = word_tokenize
        word_tokenize("khởi động")  # loads its model now, and not in several threads at once

    @hookimpl
    def prepare(self, query: Query) -> Iterator[Edit]:
        text, at = query.text.encode(errors="replace").decode(), 0  # underthesea fails on half an emoji
        for word in self._word_tokenize(text, use_token_normalize=False):
            for index, syllable in enumerate(word.split(" ")):
                start = text.find(syllable, at)
                if start < 0:
                    continue
                if index and text[at:start].isspace():
                    yield Edit(at, start, "_")
                at = start + len(syllable)
