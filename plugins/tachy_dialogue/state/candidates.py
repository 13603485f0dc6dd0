"""Which of a query's words could be a slot's value."""

from collections.abc import Iterator
from functools import cached_property

from tachy_dialogue.language import phrases
from tachy_dialogue.state.knowledge import Knowledge
from tachy_dialogue.state.profiles import Profile, has_digit
from tachy_dialogue.state.schema import shape_of
from tachy_dialogue.words import Run, Words

LONGEST_VALUE = 5  # words, unless the NLU or the examples say otherwise

_NEVER_IN_A_VALUE = phrases("words.others", "words.questions", "words.question_endings")
_SELDOM_IN_A_VALUE = phrases("words.particles", "words.questions", "leaning.pointers", "leaning.pronouns")
_BESIDE_A_VALUE = phrases("words.particles", "words.persons", "words.links", "leaning.pointers", "leaning.pronouns")


class Candidates:
    """`skipped` words are in no value."""

    def __init__(self, words: Words, knowledge: Knowledge, skipped: set[int]) -> None:
        self._words = words
        self._knowledge = knowledge
        self._skipped = skipped
        self._grammar = _NEVER_IN_A_VALUE.numbers_in(words) | _BESIDE_A_VALUE.numbers_in(words)

    def trimmed(self, run: Run, profile: Profile) -> Run:
        """An NLU's entity, without the cues and grammar words that it has swallowed."""
        words = self._words
        is_evident = profile.values.matches(words, run) or profile.fits_pattern(words, run)
        if is_evident and self._skipped.isdisjoint(run.numbers()):
            return run
        if profile.name_at(words, run.start) == run:
            return Run(run.start, run.start)
        # With no examples to go by, `anh` or `không` may well be a value.
        is_trusted = not self._knowledge.bot.has_examples and not _SELDOM_IN_A_VALUE.are_in(words, run)
        grammar = set() if is_trusted and self._skipped.isdisjoint(run.numbers()) else self._grammar
        strays = self._skipped | {number for number in grammar if not self._is_capitalised(number)}
        start, end = run
        while start < end and start in strays:
            start += 1
        while start < end and end - 1 in strays:
            end -= 1
        return Run(start, end)

    def evident(self, profile: Profile) -> Iterator[Run]:
        words = self._words
        for start in range(len(words)):
            if start in self._skipped:
                continue
            known = profile.values.at(words, start)
            if known and self._skipped.isdisjoint(known.numbers()):
                yield self.grown(known, profile)
                yield known
            elif self._is_unknown(start) and profile.lead(words, start)[1]:
                yield self.grown(Run(start, start + 1), profile)
            elif words.plain[start] in profile.first_words and self._is_unknown(start + 1):
                yield self.grown(Run(start, start + 2), profile)
        if profile.patterns or profile.shapes:
            for run, plain, shape in self._spelled_runs:
                if shape in profile.shapes or any(pattern.fullmatch(plain) for pattern in profile.patterns):
                    yield run

    @cached_property
    def _spelled_runs(self) -> list[tuple[Run, str, str]]:
        """Every run that is short enough for a value, with its plain spelling and its shape."""
        spelled = []
        for start in range(len(self._words)):
            for run in self._runs_from(start):
                plain = self._words.plain[run.start : run.end]
                spelled.append((run, " ".join(plain), shape_of(plain)))
        return spelled

    def _runs_from(self, start: int) -> Iterator[Run]:
        clause = self._words.clause_of(start)
        for end in range(start + 1, min(start + LONGEST_VALUE, clause.end) + 1):
            if end - 1 in self._skipped:
                return
            yield Run(start, end)

    def _is_unknown(self, number: int) -> bool:
        """Whether a word is of no use that we know, and so may belong to a new value."""
        words = self._words
        if number >= len(words) or number in self._skipped or not self._knowledge.bot.has_examples:
            return False
        if words.is_name(number):
            return True
        return number not in self._grammar and not self._knowledge.is_frame_word(words, number)

    def grown(self, run: Run, profile: Profile) -> Run:
        """`xanh` grows into `xanh lá`."""
        end = run.end
        if profile.is_verbal and not profile.patterns:
            while end - run.start < LONGEST_VALUE and self._is_unknown(end) and not self._starts_a_value(end):
                if not self._words.is_unbroken(Run(run.start, end + 1)):
                    break
                end += 1
        return Run(run.start, end)

    def _starts_a_value(self, number: int) -> bool:
        if has_digit(self._words.plain[number : number + 1]):
            return True
        for profile in self._knowledge.profiles.values():
            if profile.values.at(self._words, number) or profile.name_at(self._words, number):
                return True
            if any(profile.fits_pattern(self._words, run) for run in self._runs_from(number)):
                return True
        return False

    def guesses(self) -> Iterator[Run]:
        """Each stretch between cues and grammar words, with and without a label."""
        words = self._words
        stops = self._skipped | {number for number in self._grammar if not self._is_capitalised(number)}
        start = 0
        for end in range(1, len(words) + 1):
            if end - 1 in stops:
                start = end
            elif end == len(words) or end in stops or not words.is_unbroken(Run(start, end + 1)):
                yield from filter(self._may_be_a_value, self._without_labels(Run(start, end)))
                start = end

    def _without_labels(self, run: Run) -> set[Run]:
        starts = {run.start}
        for profile in self._knowledge.profiles.values():
            for start in range(run.start + 1, run.end):
                lead, reliability = profile.lead(self._words, start)
                if reliability and lead.start <= run.start:
                    starts.add(start)
        return {Run(start, run.end) for start in starts}

    def _may_be_a_value(self, run: Run) -> bool:
        words = self._words
        if run.end - run.start > LONGEST_VALUE or phrases("words.topics").at(words, run.start):
            return False
        is_frame = all(self._knowledge.is_frame_word(words, number) for number in run.numbers())
        return self._is_capitalised(run.start) or not is_frame

    def _is_capitalised(self, number: int) -> bool:
        """Such as the `Anh` of `bảng Anh`. A first word may have a capital for no reason."""
        words = self._words
        opens_a_name = (
            number + 1 < len(words) and words.is_name(number + 1) and words.text[words.starts[number]].isupper()
        )
        return words.is_name(number) or opens_a_name

    def whole_ones(self, runs: set[Run], profile: Profile) -> set[Run]:
        """Without the `2 triệu` of `2 triệu rưỡi`."""
        wholes = [run for run in runs if profile.fits_pattern(self._words, run)]
        return {run for run in runs if not any(whole != run and whole.holds(run) for whole in wholes)}
