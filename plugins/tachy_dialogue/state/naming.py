"""Which slot a sentence speaks of without giving it a value, as in `bạn mặc size nào` or `màu gì cũng được`."""

from collections.abc import Collection, Iterable, Iterator

from tachy_dialogue.language import QUESTIONS
from tachy_dialogue.state.profiles import MOSTLY, NAMED, Profile
from tachy_dialogue.words import Run, Words

HINT = 0.6  # the weight of `đâu` for a place, where a slot's own name has 1


def named_slots(words: Words, within: Run, anchor: Run | None, profiles: Iterable[Profile]) -> dict[str, float]:
    """A score for each slot that is spoken of, the best first. Words count less the further they are from `anchor`."""
    scores = {}
    for profile in profiles:
        signs = dict(_signs(words, within, anchor, profile))
        score = sum(weight / (1 + _distance(run, anchor)) for run, weight in signs.items())
        if score:
            scores[profile.slot] = score
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


def slots_asked_in(question: Words, profiles: Collection[Profile]) -> dict[str, float]:
    """Only the bot's last sentence asks. It may name the slot, or offer a choice of its values."""
    sentence = question.last_sentence()
    anchors = list(QUESTIONS.find(question, sentence))
    scores = named_slots(question, sentence, anchors[-1] if anchors else None, profiles)
    for profile in profiles:
        if len(list(profile.values.find(question, sentence))) > 1:
            scores[profile.slot] = scores.get(profile.slot, 0.0) + NAMED
    return scores


def _signs(words: Words, within: Run, anchor: Run | None, profile: Profile) -> Iterator[tuple[Run, float]]:
    if anchor:
        for end in range(max(anchor.start - 1, within.start + 1), anchor.start + 1):
            lead, reliability = profile.lead(words, end)
            if reliability:
                yield lead, reliability
        unit = Run(anchor.end, anchor.end + 1)
        if unit.end <= within.end and profile.is_unit(words, unit):
            yield unit, MOSTLY
    for kind in profile.kinds:
        for run in kind.asks.find(words, within):
            yield run, HINT
    for names in profile.names:
        for run in names.find(words, within):
            yield run, NAMED


def _distance(run: Run, anchor: Run | None) -> int:
    if anchor is None:
        return 0
    return max(anchor.start - run.end, run.start - anchor.end, 0)
