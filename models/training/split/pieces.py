"""Everything that the splitter's training messages are made of, tagged and kept in the work folder."""

import difflib
import json
import lzma
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tachy_split.sequence import token_texts
from tachy_split.training.tagged import Tagged, retokenised
from tachy_split.training.tags import derive, is_all_asking
from training import sources

PROSE = ("tatoeba", "commonvoice", "xquad", "ntrex_news", "ud_vtb", "home_assistant", "talpco", "cocoa_mt")
NOISY_STYLES = ("hurried", "teen", "partial", "bare", "bare_teen", "telex")
COMMON_SYLLABLES = 5500
COMMON_FOREIGN_WORDS = 2500
_COORDINATOR = re.compile(" (?:và|rồi|sau đó) ")
_ONE_SENTENCE = re.compile(r"(?:\w+,? ){3,22}\w+[.?]?")


class Pieces(NamedTuple):
    """Each labelled message is there as written, and again as the corrector hands it over from noisy typing."""

    messages: list[Tagged]  # long and untidy
    rows: list[Tagged]  # short, with many copies
    queries: list[Tagged]  # the rows' requests, each alone
    commands: list[Tagged]  # single requests to an assistant
    statements: list[Tagged]
    questions: list[Tagged]
    chat: list[Tagged]  # people's own messages, which only lend their words to the word list
    common_words: list[str]


def load_pieces(data: Path, work: Path, seed: int, every: int) -> Pieces:
    """Only one in `every` of the messages is used."""
    path = work / "split-pieces.json.xz"
    if not path.exists():
        pieces = _gather(data, random.Random(seed), every)
        path.with_suffix(".partial").write_bytes(lzma.compress(json.dumps(pieces, default=_as_json).encode(), preset=1))
        path.with_suffix(".partial").replace(path)
    *groups, common_words = json.loads(lzma.decompress(path.read_bytes()))
    tagged: list[Any] = [[_from_json(*fields) for fields in group] for group in groups]
    return Pieces(*tagged, common_words)  # type: ignore[call-arg]


def _as_json(tagged: Tagged) -> list[Any]:
    asks = None if tagged.asks is None else sorted(tagged.asks)
    tags = [sorted(tagged.cuts), sorted(tagged.drops), list(tagged.copies.items()), asks]
    return [tagged.tokens, tagged.first, tags, tagged.is_labelled, tagged.domain]


def _from_json(tokens: list[str], first: int, tags: list[Any], is_labelled: bool, domain: str) -> Tagged:
    cuts, drops, copies, asks = tags
    by_slot = {tuple(slot): tuple(source) for slot, source in copies}
    return Tagged(
        tokens, first, set(cuts), set(drops), by_slot, None if asks is None else set(asks), is_labelled, domain
    )


def _gather(data: Path, rng: random.Random, every: int) -> Pieces:
    written = sources.not_held_out(sources.written_rows())[::every]
    untidy = sources.not_held_out(sources.written_messages())[::every]
    rows = list(filter(None, map(derive, written)))
    messages = list(filter(None, map(derive, untidy)))
    queries = [_request(query, row["domain"]) for row in written if len(row["queries"]) > 1 for query in row["queries"]]
    commands = [_request(text) for text in _commands(data, rng)][::every]
    prose = [*sources.corpus(data, *PROSE), *sources.sentences("casual")][::every]
    sentences = [line for line in prose if _ONE_SENTENCE.fullmatch(line)]
    chat = list(sources.corpus(data, "utehy_chat_noisy"))[::every]
    common = [row[0] for row in sources.lexicon(data, "syllable_freq")[:COMMON_SYLLABLES]]
    foreign = [row[0].lower() for row in sources.lexicon(data, "foreign_tokens")[:COMMON_FOREIGN_WORDS]]
    noise = Noise(rng)
    return Pieces(
        messages + noise.handed_over(messages) + noise.handed_over(messages),
        rows + noise.handed_over(rows),
        queries,
        commands + noise.handed_over(commands[::4]),
        [Tagged(token_texts(line)) for line in sentences if not line.endswith("?")],
        [Tagged(token_texts(line)) for line in sentences if line.endswith("?")],
        [Tagged(tokens, is_labelled=False) for tokens in map(token_texts, noise.corrected(chat)) if tokens],
        common + foreign,
    )


def _request(text: str, domain: str = "") -> Tagged:
    tokens = token_texts(text)
    return Tagged(tokens, asks=set(range(len(tokens))) if is_all_asking(tokens) else None, domain=domain)


def _commands(data: Path, rng: random.Random) -> Iterator[str]:
    """MASSIVE's single requests and the written ones, as they are and with other values and courtesies."""
    from training.nlu.examples import Massive

    doubles = {int(number) for line in sources.own_lines("massive_two_actions.txt") for number in line.split()}
    requests = [row for line, row in enumerate(sources.massive(data), 1) if line not in doubles]
    look_splittable = [row for row in requests if _COORDINATOR.search(row["text"])]
    # MASSIVE counts twice, because people wrote it.
    massive = Massive(data, 2 * requests + 3 * look_splittable + sources.written_commands())
    for share_varied in (0.2, 1.0):
        yield from (" ".join(request.tokens) for request in massive.draw(rng, share_varied))


class Noise:
    """Mistypes messages, and has the shipped corrector repair what it can."""

    def __init__(self, rng: random.Random) -> None:
        from tachy import Config, Pipeline
        from tachy_models import ModelFolder
        from tachy_spelling.readings import Reader
        from tachy_spelling.typist import Typist

        self._typist = Typist(Reader.open(ModelFolder("spelling")), rng)
        self._corrector = Pipeline(Config(["spelling"]), until="correct")

    def corrected(self, texts: list[str]) -> list[str]:
        return [result.corrected for result in self._corrector.pipe(texts)]

    def handed_over(self, examples: list[Tagged]) -> list[Tagged]:
        """Those that do not come out as they were written."""
        typed = [self._mistyped(" ".join(tagged.tokens[tagged.first :])) for tagged in examples]
        noisy = [_reworded(tagged, text) for tagged, text in zip(examples, self.corrected(typed), strict=True)]
        return [new for new, old in zip(noisy, examples, strict=True) if new.tokens != old.tokens and new.kept()]

    def _mistyped(self, text: str) -> str:
        from tachy import AlignedText

        return AlignedText(text).apply(self._typist.mistype(text, chat=True, styles=NOISY_STYLES)).text


def _reworded(tagged: Tagged, text: str) -> Tagged:
    """The tags move to the tokens of `text`. Where their number differs, a run's first token takes the surplus."""
    old = tagged.tokens[tagged.first :]
    new = token_texts(text)
    parts = [[token] for token in tagged.tokens]
    for _, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new, False).get_opcodes():
        run = new[new_start:new_end]
        for at in reversed(range(old_start + 1, old_end)):
            parts[tagged.first + at] = [run.pop()] if len(run) > 1 else []
        if old_start < old_end:
            parts[tagged.first + old_start] = run
    return retokenised(tagged, parts)
