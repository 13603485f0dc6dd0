"""Find the words that lie a few edits from another."""

from collections.abc import Iterable


class NearWords:
    def __init__(self, words: Iterable[str], most_edits: int, prefix_length: int) -> None:
        """Only the first `prefix_length` letters are indexed, which saves memory."""
        from symspellpy import SymSpell, Verbosity

        self._every_match = Verbosity.ALL
        self._index = SymSpell(max_dictionary_edit_distance=most_edits, prefix_length=prefix_length)
        for word in words:
            self._index.create_dictionary_entry(word, 1)

    def find(self, word: str, most_edits: int) -> list[tuple[int, str]]:
        """Each one's number of edits and its spelling, nearest first."""
        matches = self._index.lookup(word, self._every_match, most_edits)
        return sorted((match.distance, match.term) for match in matches)
