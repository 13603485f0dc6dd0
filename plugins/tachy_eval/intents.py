"""Score an NLU with and without tachy, on labelled messages as they are and made harder."""

from collections.abc import Iterable, Sequence

from tachy import Config, TachyError
from tachy_eval import findings
from tachy_eval.comparing import CHOOSING_AN_NLU, Comparer
from tachy_eval.conditions import EXPLANATIONS, make_conditions
from tachy_eval.findings import Trial
from tachy_eval.labels import NO_INTENT, base_of, flattened
from tachy_eval.report import Report, Score
from tachy_eval.verdicts import judge, knows_no_label
from tachy_toolkit.labelled.datasets import Example

MEASURE = "messages that get exactly their intents"
SUSPICIOUS_SHARE = 0.05  # of messages with a label that the NLU never gives; a rare label may just be missed


def evaluate_intents(examples: Sequence[Example], config: Config, seed: int, *, quiet: bool = False) -> Report:
    """`quiet` shows no progress."""
    scores = []
    trials: list[Trial] = []
    with Comparer(config, quiet=quiet) as comparer:
        if comparer.nlu is None:
            raise TachyError(f"the configuration has no NLU to score. {CHOOSING_AN_NLU}")
        for condition, cases in make_conditions(examples, seed).items():
            outcomes = comparer.compare([case.typed.text for case in cases], f"Scoring: {condition}")
            tried = [Trial(condition, case, outcome) for case, outcome in zip(cases, outcomes, strict=True)]
            right_without = [trial.is_right_without for trial in tried]
            right_with = [trial.is_right_with for trial in tried]
            scores.append(Score(condition, EXPLANATIONS[condition], right_without, right_with))
            trials += tried

    labels = _base_intents(example.intent for example in examples)
    answers = _base_intents(comparer.seen_intents)
    unseen_labels = sorted(labels - answers)
    facts = {"unseen_labels": unseen_labels}
    if labels and labels.isdisjoint(answers):
        verdict = knows_no_label(unseen_labels, sorted(answers))
        # What tachy does to the text does not depend on the NLU, so that much can still be shown.
        listings = [findings.false_splits(trials), findings.own_corrections(trials)]
        return Report("intents", verdict, MEASURE, listings=listings, nlu=comparer.nlu, facts=facts)

    unanswerable = [example for example in examples if _base_intents([example.intent]) - answers]
    is_nlu_in_doubt = len(unanswerable) > SUSPICIOUS_SHARE * len(examples)
    verdict = judge(scores, unseen_labels if is_nlu_in_doubt else [], is_fitted="fit" in config.settings)
    listings = [
        findings.broken_messages(trials),
        findings.missed_splits(trials),
        findings.false_splits(trials),
        findings.own_corrections(trials),
        findings.false_corrections(trials),
        findings.confused_intents(trials),
    ]
    return Report("intents", verdict, MEASURE, scores, listings=listings, nlu=comparer.nlu, facts=facts)


def _base_intents(labels: Iterable[str]) -> set[str]:
    return {base_of(intent) for intent in flattened(list(labels))} - {NO_INTENT}
