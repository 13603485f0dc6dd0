"""Sentences beyond MASSIVE: those for the teacher to label, and those that have no intent."""

import random
import string
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from training import sources
from training.nlu.examples import Utterance, words

LONGEST = 30  # words
SHORTEST_OUT_OF_SCOPE = 3  # words; a shorter request could belong anywhere
SHOP_TALK_COPIES = 3  # it is short, like MASSIVE's requests, while most written messages are long
SPLICED = 0.6
SHORTENED = 0.2  # and the rest get some everyday words
FOREIGN_WORDS = 6000
ENGLISH_WEIGHT = 40
FOREIGN_SHARE = 0.08  # of the number of written out-of-scope requests
MASHED_SHARE = 0.03


def _written_queries(scope: str) -> list[list[str]]:
    domains = tomllib.loads((sources.OWN_DATA / "nlu_domains.toml").read_text(encoding="utf-8"))[scope]
    rows = [row for row in sources.written_rows() + sources.written_messages() if row["domain"] in domains]
    texts = [query for row in rows for query in row["queries"]]
    texts += [row["text"][start:end] for row in rows for start, end in row.get("asks", ())]
    return [words(text) for text in dict.fromkeys(texts)]


def _unlabelled(sentences: Sequence[list[str]]) -> list[Utterance]:
    return [Utterance(tokens, [], None) for tokens in sentences if 0 < len(tokens) <= LONGEST]


def nearby(data: Path) -> list[Utterance]:
    """Natural requests from domains that MASSIVE covers."""
    commands = [words(line) for line in sources.corpus(data, "home_assistant")]
    return _unlabelled(_written_queries("in_scope") + commands)


def altered(requests: Sequence[Utterance], data: Path, rng: random.Random) -> list[Utterance]:
    """Each request spliced with another of its scenario, cut down, or padded."""
    by_scenario = defaultdict(list)
    for request in requests:
        by_scenario[_scenario(request)].append(request.tokens)
    everyday = [tokens for tokens in (words(line.lower()) for line in sources.corpus(data, "tatoeba")) if tokens]
    sentences = []
    for request in requests:
        tokens = request.tokens
        at = rng.randrange(len(tokens))
        choice = rng.random()
        if choice < SPLICED:
            other = rng.choice(by_scenario[_scenario(request)])
            sentences.append(tokens[: at + 1] + other[rng.randrange(len(other)) :])
        elif choice < SPLICED + SHORTENED:
            sentences.append(tokens[:at] + tokens[at + rng.randint(1, 3) :])
        else:
            other = rng.choice(everyday)
            start = rng.randrange(len(other))
            sentences.append(tokens[:at] + other[start : start + 2] + tokens[at + rng.randint(0, 2) :])
    return _unlabelled(sentences)


def _scenario(request: Utterance) -> str:
    return str(request.intent).split("_")[0]


def out_of_scope(data: Path, rng: random.Random) -> list[Utterance]:
    """Requests from other domains, runs of foreign words, and keyboard mashing."""
    shop_talk = [text for line in sources.own_lines("paraphrases/shopping.txt") for text in line.split(" | ")]
    requests = _written_queries("out_of_scope") + [words(text) for text in shop_talk] * SHOP_TALK_COPIES
    requests = [tokens for tokens in requests if len(tokens) >= SHORTEST_OUT_OF_SCOPE]
    # MASSIVE has no capitals, which must not be what tells the two apart.
    requests = [rng.choice([tokens, [token.lower() for token in tokens]]) for tokens in requests]
    foreign = [row[0].lower() for row in sources.lexicon(data, "foreign_tokens")[:FOREIGN_WORDS]]
    foreign += sources.own_lines("english_words.txt") * ENGLISH_WEIGHT
    runs = [
        words(" ".join(rng.choices(foreign, k=rng.randint(2, 10)))) for _ in range(int(len(requests) * FOREIGN_SHARE))
    ]
    mashed = [_mashed(rng) for _ in range(int(len(requests) * MASHED_SHARE))]
    return _unlabelled(requests + runs + mashed)


def _mashed(rng: random.Random) -> list[str]:
    return ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 9))) for _ in range(rng.randint(1, 4))]
