"""Report what tachy would change in messages that have no labels."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tachy import MAX_PARSE_LENGTH, Config
from tachy_eval.comparing import CHOOSING_AN_NLU, SHIPPED_NLU, Comparer, Comparison, composed
from tachy_eval.grouping import CorrectionGroups
from tachy_eval.labels import NO_INTENT, flattened
from tachy_eval.report import Listing, Report, Row, Share, Verdict
from tachy_eval.wording import listed
from tachy_toolkit.terminal import counted


class Seen(NamedTuple):
    """A message, how many times it came, and when it last did, if that is known."""

    outcome: Comparison
    times: int
    time: str | None = None

    def to_row(self) -> Row:
        return {**self.outcome.to_row(), "count": self.times, "time": self.time}


def evaluate_messages(texts: Sequence[str], config: Config, notes: Sequence[str] = ()) -> Report:
    """Each message is taken alone, with no earlier ones as its context."""
    counts = Counter(composed(text.strip()) for text in texts)
    fitting = [text for text in counts if len(text) <= MAX_PARSE_LENGTH]
    with Comparer(config) as comparer:
        messages = [Seen(outcome, counts[outcome.text]) for outcome in comparer.compare(fitting, "Reading")]
    notes = list(notes)
    too_long = len(texts) - _total(messages)
    if too_long:
        notes.append(f"{counted(too_long, 'message')} over {MAX_PARSE_LENGTH:,} characters would go through untouched.")
    if comparer.nlu == SHIPPED_NLU:
        notes.append(f"The intents here are the shipped NLU's, and not your bot's. {CHOOSING_AN_NLU}")
    return report_changes("messages", messages, len(texts), comparer.nlu, notes)


def report_changes(kind: str, messages: Sequence[Seen], total: int, nlu: str | None, notes: Sequence[str]) -> Report:
    """`total` also counts unchanged messages that are not among `messages`."""
    messages = sorted(messages, key=lambda message: -message.times)

    def those(test: Callable[[Comparison], object]) -> list[Seen]:
        return [message for message in messages if test(message.outcome)]

    changed = those(_is_changed)
    split = those(lambda outcome: outcome.is_split)
    completed = those(lambda outcome: outcome.copied)
    corrected = those(lambda outcome: outcome.corrections)
    shares = [
        Share("changed", "the bot would get something other than what was typed", _total(changed), total),
        Share("corrected", "a word would be respelled", _total(corrected), total),
        Share("split", "the bot would get several requests", _total(split), total),
        Share("completed", "words would be copied into a request", _total(completed), total),
    ]
    listings = [
        _message_list("splits", "Messages that would be split", "The bot would act on each part.", split),
        _message_list("completed", "Messages that would be completed", "Check what was copied.", completed),
        _corrections(corrected),
    ]
    headline = f"tachy would change {_total(changed):,} of {counted(total, 'message')}"
    details = []
    if nlu:
        reread = those(_has_other_intents)
        shares.append(Share("other intents", "the bot would understand it differently", _total(reread), total))
        explanation = "Read these first: the bot would do something else."
        listings.insert(0, _message_list("changed_intents", "Messages whose intents would change", explanation, reread))
        listings.append(_intent_changes(reread))
        headline += f", and the intents of {_total(reread):,}"
        details += _kinds_of_change(reread)
    verdict = Verdict("neutral", f"{headline}.", [*details, *notes])
    facts = {"messages": total}
    return Report(kind, verdict, "messages that would change", shares=shares, listings=listings, nlu=nlu, facts=facts)


def _total(messages: Sequence[Seen]) -> int:
    return sum(message.times for message in messages)


def _is_changed(outcome: Comparison) -> bool:
    """A message may also lose a word at its edge, such as `và`; a blank one has no queries."""
    sent_words = [query.split() for query in outcome.queries]
    is_reworded = bool(sent_words) and sent_words != [outcome.text.split()]
    return is_reworded or _has_other_intents(outcome)


def _has_other_intents(outcome: Comparison) -> bool:
    if outcome.intents_without is None or outcome.intents_with is None:
        return False
    return flattened(outcome.intents_without) != flattened(outcome.intents_with)


def _kinds_of_change(messages: Sequence[Seen]) -> list[str]:
    kinds = Counter[str]()
    for message in messages:
        kinds[_kind_of_change(message.outcome)] += message.times
    if not kinds:
        return []
    parts = listed([f"{count:,} would {kind}" for kind, count in kinds.most_common()])
    return [f"Of those, {parts}.", "Without labels, only you can tell which of these changes are right."]


def _kind_of_change(outcome: Comparison) -> str:
    if outcome.is_split:
        return "become several requests"
    if flattened(outcome.intents_without or []) == [NO_INTENT]:
        return "gain an intent"
    if flattened(outcome.intents_with or []) == [NO_INTENT]:
        return "be left with no intent"
    return "get another intent"


def _message_list(key: str, title: str, explanation: str, messages: Sequence[Seen]) -> Listing:
    return Listing(key, title, explanation, [message.to_row() for message in messages])


def _corrections(messages: Sequence[Seen]) -> Listing:
    groups = CorrectionGroups("changed")
    for outcome, times, _ in messages:
        is_harmed = _has_other_intents(outcome) and not outcome.is_split
        for fix in outcome.corrections:
            groups.add(fix, outcome, is_harmed=is_harmed, times=times)
    explanation = "Look for names and terms that should be kept. The likeliest to have changed an intent come first."
    return Listing("corrections", "Corrections", explanation, groups.rows())


def _intent_changes(messages: Sequence[Seen]) -> Listing:
    pairs = Counter[tuple[str, str]]()
    for outcome, times, _ in messages:
        without = " | ".join(outcome.intents_without or [])
        with_tachy = " | ".join(outcome.intents_with or [])
        pairs[without, with_tachy] += times
    rows = [{"without": before, "with": after, "count": count} for (before, after), count in pairs.most_common()]
    return Listing("intent_changes", "Changes of intent", "The same changes, counted by intent.", rows)
