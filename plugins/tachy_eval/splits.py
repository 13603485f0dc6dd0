"""Score the splitter alone, on messages that come with their queries."""

from collections.abc import Sequence
from typing import NamedTuple

from tachy import Config, Pipeline
from tachy_eval.comparing import checked, composed
from tachy_eval.report import Listing, Report, Row, Score
from tachy_eval.verdicts import judge_rows
from tachy_models.words import plain_words
from tachy_toolkit.labelled.split_rows import Row as SplitRow


class _Matches(NamedTuple):
    """For each message whether it has the right number of queries, and is all right; and the same for each query."""

    counts: list[bool]
    messages: list[bool]
    queries: list[bool]

    def add(self, got: Sequence[str], wanted: Sequence[str]) -> None:
        got_words = [plain_words(query) for query in got]
        wanted_words = [plain_words(query) for query in wanted]
        self.counts.append(len(got) == len(wanted))
        self.messages.append(got_words == wanted_words)
        for at, words in enumerate(wanted_words):
            self.queries.append(at < len(got_words) and got_words[at] == words)


def evaluate_splits(rows: Sequence[SplitRow], config: Config) -> Report:
    unsplit = _Matches([], [], [])
    split = _Matches([], [], [])
    too_many: list[Row] = []
    other_misses: list[Row] = []
    with Pipeline(config, until="rewrite") as pipeline:
        for row in rows:
            text = composed(row["text"])
            wanted = [composed(query) for query in row["queries"]]
            got = [query.text for query in checked(pipeline.parse(text, row["context"])).queries]
            unsplit.add([text], wanted)
            split.add(got, wanted)
            if not split.messages[-1]:
                misses = too_many if len(got) > len(wanted) else other_misses
                misses.append({"text": text, "got": got, "wanted": wanted})

    messages = Score("messages", "every query is right", unsplit.messages, split.messages)
    scores = [
        Score("query count", "the message has the right number of queries", unsplit.counts, split.counts),
        Score("queries", "the query has the right words, in the right place", unsplit.queries, split.queries),
        messages,
    ]
    listings = [
        Listing("false_splits", "False splits", "These were cut too often.", too_many, is_never_cut=True),
        Listing("other_misses", "Other misses", "A cut was missed, or a query has other words.", other_misses),
    ]
    return Report("split", judge_rows(messages), "exact matches, word for word", scores, listings=listings)
