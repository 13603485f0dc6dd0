"""The words with which a customer leans on earlier turns, takes a value back, or says that any will do."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tachy_dialogue.language import POLITE, phrases, says, without_politeness
from tachy_dialogue.state.knowledge import Knowledge
from tachy_dialogue.state.memory import Memory
from tachy_dialogue.state.profiles import NAMED, Profile
from tachy_dialogue.words import Phrases, Run, Words

MOST_CUES = 5  # of a kind, in one query
FURTHEST_VALUE = 3  # words between a cue and the value that it takes back


@dataclass
class Cues:
    covered: set[int] = field(default_factory=set)  # the words of the cues, and of the values that they take back
    leans: bool = False  # `còn … thì sao`, `… nữa`
    adds: bool = False  # `… nữa`: the same is wanted for one more thing
    corrects: bool = False  # `à nhầm, …`
    rejected: list[str] = field(default_factory=list)  # the slots whose values are taken back
    refusal_ends: set[int] = field(default_factory=set)  # a value that starts at one of these words is not wanted
    indifferences: list[Run] = field(default_factory=list)  # the `nào` of `màu nào cũng được`, or a whole phrase

    def cover(self, run: Run) -> None:
        self.covered.update(run.numbers())

    def is_free(self, run: Run) -> bool:
        return self.covered.isdisjoint(run.numbers())


def find_cues(words: Words, memory: Memory, knowledge: Knowledge) -> Cues:
    cues = Cues()
    _find_indifferences(words, knowledge, cues)
    del cues.indifferences[MOST_CUES:]
    _find_no_preference(words, memory.question, cues)
    _find_rejections(words, memory, knowledge, cues)
    cues.corrects = bool(cues.rejected)
    _find_openings(words, cues)
    _find_endings(words, cues)
    return cues


def _find_indifferences(words: Words, knowledge: Knowledge, cues: Cues) -> None:
    for acceptance in phrases("indifference.acceptances").find(words):
        earlier = Run(words.clause_of(acceptance.start).start, acceptance.start)
        anything = list(phrases("indifference.anything").find(words, earlier))
        if anything and cues.is_free(anything[-1]):
            cues.indifferences.append(anything[-1])
            cues.cover(Run(anything[-1].start, acceptance.end))
            for profile in knowledge.profiles.values():
                lead, reliability = profile.lead(words, anything[-1].start)
                if reliability == NAMED:
                    cues.cover(lead)
    for run in phrases("indifference.phrases").find(words):
        cues.indifferences.append(run)
        cues.cover(run)
    for run in phrases("indifference.before_a_name").find(words):
        if cues.is_free(run) and any(profile.name_at(words, run.end) for profile in knowledge.profiles.values()):
            cues.indifferences.append(run)
            cues.cover(run)


def _find_no_preference(words: Words, question: str, cues: Cues) -> None:
    """A plain no, to `anh có yêu cầu gì về màu không`."""
    if not cues.indifferences and phrases("indifference.preferences").are_in(Words(question)) and says("no", words):
        cues.indifferences.append(words.clause_of(0))
        cues.cover(words.clause_of(0))


def _find_rejections(words: Words, memory: Memory, knowledge: Knowledge, cues: Cues) -> None:
    into = phrases("correcting.into")
    for cue, sequel in _rejecting_cues(words):
        if not cues.is_free(cue) or len(cues.rejected) == MOST_CUES:
            continue
        if sequel is None and cue.end < words.clause_of(cue.start).end:
            cues.refusal_ends.add(cue.end)
        for slot, value in reversed(memory.slots.items()):
            mention = _mention_after(words, cue, value.text, knowledge.profile(slot), may_skip=sequel is not None)
            if mention is None or (sequel and not sequel.at(words, mention.end)):
                continue
            after = (sequel or into).at(words, mention.end) or phrases("correcting.no_longer").at(words, mention.end)
            cues.cover(Run(cue.start, after.end if after else mention.end))
            cues.rejected.append(slot)
            break


def _rejecting_cues(words: Words) -> Iterator[tuple[Run, Phrases | None]]:
    """Each cue, with the phrases of which one must follow the value."""
    for run in phrases("correcting.rejections").find(words):
        yield run, None
    for run in phrases("correcting.negations").find(words):
        yield run, phrases("correcting.no_longer")
    for run in phrases("correcting.changes").find(words):
        yield run, phrases("correcting.into")


def _mention_after(words: Words, cue: Run, value: str, profile: Profile, *, may_skip: bool) -> Run | None:
    """A slot's present value, or its bare name. With `may_skip`, a verb may come first."""
    spellings = _ways_to_mention(value)
    clause = words.clause_of(cue.start)
    for start in range(cue.end, min(cue.end + FURTHEST_VALUE + 1, clause.end)):
        run = spellings.at(words, start)
        lead, _ = profile.lead(words, start)
        if run and (may_skip or all(_is_link(words, number) for number in range(cue.end, lead.start))):
            return Run(run.start, profile.unit(words, run.end).end)
    name = profile.name_at(words, cue.end)
    if name and name.end <= clause.end:
        is_last = without_politeness(words, Run(name.end, clause.end)).end == name.end
        if is_last or phrases("correcting.no_longer", "correcting.into").at(words, name.end):
            return name
    return None


def _ways_to_mention(value: str) -> Phrases:
    """`ngày 20` may be called `20`, and `7 giờ tối` may be called `7 giờ`."""
    parts = value.split()
    numbered = [at for at, part in enumerate(parts) if part.isdigit()][:1]
    shorter = [" ".join(parts[at : at + length]) for at in numbered for length in (1, 2)]
    return Phrases([value, *shorter])


def _is_link(words: Words, number: int) -> bool:
    return phrases("words.links", "words.choosing").matches(words, Run(number, number + 1))


def _find_openings(words: Words, cues: Cues) -> None:
    start = 0
    while start < len(words):
        correcting = phrases("correcting.openings").at(words, start)
        leaning = phrases("leaning.openings").at(words, start)
        if start in cues.covered:
            start += 1
        elif correcting and _is_a_correction(words, correcting) and cues.is_free(correcting):
            cues.corrects = True
            cues.cover(correcting)
        elif leaning:
            cues.leans = True
            cues.cover(leaning)
        elif POLITE.at(words, start):
            start += 1
        else:
            return


def _is_a_correction(words: Words, opening: Run) -> bool:
    """A lone `không` corrects only when a comma sets it apart."""
    return not phrases("correcting.negations").matches(words, opening) or words.clause_of(opening.start) == opening


def _find_endings(words: Words, cues: Cues) -> None:
    polite_start = without_politeness(words, words.all()).end
    for end in range(len(words), polite_start - 1, -1):
        wondering = phrases("leaning.wonderings").before(words, end)
        addition = phrases("leaning.additions").before(words, end)
        correcting = phrases("correcting.endings").before(words, end)
        ending = wondering or addition or correcting
        if ending and cues.is_free(ending):
            cues.cover(ending)
            cues.leans = cues.leans or bool(wondering or addition)
            cues.adds = cues.adds or bool(addition)
            cues.corrects = cues.corrects or bool(correcting)
