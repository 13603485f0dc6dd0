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
        """Put an underscore in each gap within a word."""
        text = query.text.encode(errors="replace").decode()  # underthesea fails on half an emoji
        previous_end = 0
        for word in self._word_tokenize(text, use_token_normalize=False):
            for number, syllable in enumerate(word.split(" ")):
                start = text.find(syllable, previous_end)
                if start < 0:
                    continue
                continues_word = number > 0
                if continues_word and text[previous_end:start].isspace():
                    yield Edit(previous_end, start, "_")
                previous_end = start + len(syllable)
