"""Sentences beyond MASSIVE: those for the teacher to label, and those that have no intent."""

import random
import string
import tomllib
from collections import defaultdict
from pathlib import Path

from training import sources
from training.nlu.examples import Massive, Utterance, untagged, words

LONGEST = 24  # words


def _written_queries(scope: str) -> list[str]:
    domains = tomllib.loads((sources.OWN_DATA / "nlu_domains.toml").read_text(encoding="utf-8"))[scope]
    return [query for row in sources.written_rows() if row["domain"] in domains for query in row["queries"]]


def unlabelled(massive: Massive, data: Path, rng: random.Random) -> list[Utterance]:
    """Requests that are spliced, cut down or padded, and natural ones from nearby domains."""
    requests = massive.draw(rng, varied=0.7) + massive.draw(rng, varied=1) + massive.draw(rng, varied=0)
    by_scenario = defaultdict(list)
    for request in requests:
        by_scenario[str(request.intent).split("_")[0]].append(request.tokens)
    everyday = [tokens for line in sources.corpus(data, "tatoeba") if (tokens := words(line.lower()))]
    sentences = [words(query) for query in _written_queries("in_scope")]
    sentences += [words(line) for line in sources.corpus(data, "home_assistant")]
    for request in requests:
        tokens, choice = request.tokens, rng.random()
        at = rng.randrange(len(tokens))
        if choice < 0.45:
            other = rng.choice(by_scenario[str(request.intent).split("_")[0]])
            sentences.append(tokens[: at + 1] + other[rng.randrange(len(other)) :])
        elif choice < 0.7:
            sentences.append(tokens[:at] + tokens[at + rng.randint(1, 3) :])
        else:
            other = rng.choice(everyday)
            start = rng.randrange(len(other))
            sentences.append(tokens[:at] + other[start : start + 2] + tokens[at + rng.randint(0, 2) :])
    return [Utterance(tokens, [], None) for tokens in sentences if 0 < len(tokens) <= LONGEST]


class OutOfScope:
    """Requests from other domains, runs of foreign words, and keyboard mashing."""

    def __init__(self, data: Path) -> None:
        self.requests = [query for query in _written_queries("out_of_scope") if len(words(query)) > 3]
        foreign = [row[0].lower() for row in sources.lexicon(data, "foreign_tokens")[:6000]]
        self.foreign = foreign + sources.own_lines("english_words.txt") * 40

    def draw(self, rng: random.Random) -> list[Utterance]:
        texts = rng.sample(self.requests, 2500)
        texts += [" ".join(rng.choices(self.foreign, k=rng.randint(2, 10))) for _ in range(250)]
        for _ in range(100):
            mashed = (
                "".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 9))) for _ in range(rng.randint(1, 4))
            )
            texts.append(" ".join(mashed))
        return [utterance for text in texts if (utterance := untagged(text)).tokens]
