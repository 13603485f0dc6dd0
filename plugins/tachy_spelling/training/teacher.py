"""Ask a masked language model which words would fit in our small registers. It has read far more chat than we have.

Each pass hides some words and records its guesses. Half of those words are then replaced by a guess, so the later
passes ask about sentences that nobody wrote.
"""

import logging
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import AutoModelForMaskedLM, AutoTokenizer

from tachy_models.words import is_word
from tachy_spelling.lexicon import CLASSES, WordIds
from tachy_spelling.training.network import windows
from tachy_spelling.training.streams import LINE_END, Text

log = logging.getLogger(__name__)
HIDE_EVERY = 5  # words
REPLACED_SHARE = 0.5
LONGEST_LINE = 160  # pieces; the rest of a line is not asked about
PIECES_AT_ONCE = {"cuda": 65_536, "cpu": 4096}
NOT_ASKED = -1


class Guesses(NamedTuple):
    """The teacher's view of many hidden words. Its scores for `words` are `states @ weights.T + biases`."""

    sides: Tensor
    states: Tensor
    words: Tensor  # the ids of those that it has as one piece
    weights: Tensor
    biases: Tensor


class _Pieces:
    """A text in the teacher's pieces, side by side with our stream of word ids."""

    def __init__(self, text: Text, words: WordIds, tokenizer: Any, device: torch.device) -> None:
        of_token = tokenizer(text.tokens, add_special_tokens=False)["input_ids"]
        vocabulary = tokenizer.get_vocab()
        for number, token in enumerate(text.tokens):
            if not is_word(token) and token in vocabulary:
                of_token[number] = [vocabulary[token]]  # punctuation has no space before it
        of_token[LINE_END] = [tokenizer.sep_token_id, tokenizer.cls_token_id]
        own_words = list(words.words[len(CLASSES) :])
        of_word = tokenizer(own_words, add_special_tokens=False)["input_ids"]
        single = {words.ids[word]: found[0] for word, found in zip(own_words, of_word, strict=True) if len(found) == 1}
        self.words = torch.tensor(list(single), device=device)
        self.word_pieces = torch.tensor(list(single.values()), device=device)

        stream = text.stream(words)
        pieces = [tokenizer.cls_token_id]
        places = [NOT_ASKED]  # for each piece, its word's place in the stream
        for place, (number, word) in enumerate(zip(text.numbers.tolist(), stream[1:].tolist(), strict=True), 1):
            own = of_token[number]
            pieces += own
            places += [place] if own == [single.get(word)] else [NOT_ASKED] * len(own)
        self.stream = torch.from_numpy(stream).to(device)
        self.pieces = torch.tensor(pieces, device=device)
        self.places = torch.tensor(places, device=device)
        self._line_starts = (self.pieces == tokenizer.cls_token_id).nonzero()[:, 0]

    def batches(self) -> Iterator[tuple[Tensor, Tensor]]:
        """Lines of about one length, as indexes into `pieces`, and which of those lie inside their line."""
        lengths, order = self._line_starts.diff().clamp(max=LONGEST_LINE).sort(descending=True, stable=True)
        done = 0
        while done < len(order):
            steps = torch.arange(int(lengths[done]), device=order.device)
            lines = slice(done, done + PIECES_AT_ONCE[order.device.type] // len(steps))
            indexes = self._line_starts[order[lines], None] + steps
            yield indexes.clamp(max=len(self.pieces) - 1), steps < lengths[lines, None]
            done = lines.stop


@torch.no_grad()
def ask_teacher(model: str, text: Text, words: Sequence[str], wanted: Tensor, passes: int, seconds: float) -> Guesses:
    """`wanted` has, for each word, the share of its places to record. No pass starts after `seconds`."""
    device = wanted.device
    started = time.monotonic()
    precision = torch.bfloat16 if device.type == "cuda" else torch.float32
    tokenizer = AutoTokenizer.from_pretrained(model)
    teacher = AutoModelForMaskedLM.from_pretrained(model).to(device, precision).eval()
    source = _Pieces(text, WordIds(words), tokenizer, device)
    head = teacher.lm_head
    weights = head.decoder.weight[source.word_pieces]
    biases = head.decoder.bias[source.word_pieces]
    head.decoder = torch.nn.Identity()

    all_sides = []
    all_states = []
    for number in range(passes):
        for indexes, is_inside in source.batches():
            places = source.places[indexes]
            is_hidden = is_inside & (places != NOT_ASKED) & (places % HIDE_EVERY == number % HIDE_EVERY)
            pieces = source.pieces[indexes].masked_fill(is_hidden, tokenizer.mask_token_id)
            pieces = pieces.masked_fill(~is_inside, tokenizer.pad_token_id)
            states = head(teacher.base_model(pieces, is_inside.long()).last_hidden_state[is_hidden])
            places = places[is_hidden]

            is_recorded = torch.rand(len(places), device=device) < wanted[source.stream[places].long()]
            all_sides.append(windows(source.stream, places, places + 1)[is_recorded].short())
            all_states.append(states[is_recorded].bfloat16())

            guesses = draw((states @ weights.T + biases).float())
            is_replaced = torch.rand(len(places), device=device) < REPLACED_SHARE
            source.stream[places[is_replaced]] = source.words[guesses[is_replaced]].short()
            source.pieces[indexes[is_hidden][is_replaced]] = source.word_pieces[guesses[is_replaced]]
        spent = time.monotonic() - started
        log.info("teacher pass %d: %d places, %.0f s", number + 1, sum(map(len, all_sides)), spent)
        if spent > seconds:
            break
    return Guesses(torch.cat(all_sides), torch.cat(all_states), source.words, weights.float(), biases.float())


def draw(scores: Tensor) -> Tensor:
    """A column for each row, by the softmax of its scores."""
    gumbel_noise = -torch.empty_like(scores).exponential_().log()
    return (scores + gumbel_noise).argmax(-1)
