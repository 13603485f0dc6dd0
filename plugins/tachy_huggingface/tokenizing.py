"""Cut a text into the pieces that a model expects, each with its place in the text."""

from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer, models, pre_tokenizers, processors

from tachy_models import ModelError

FAST_TOKENIZER = "tokenizer.json"
PHOBERT_PIECES = "vocab.txt"
PHOBERT_MERGES = "bpe.codes"
# PhoBERT numbers these first, and then the lines of its vocabulary.
OPENING = "<s>"
CLOSING = "</s>"
UNKNOWN = "<unk>"
SPECIAL = (OPENING, "<pad>", CLOSING, UNKNOWN)
WORD_END = "</w>"  # its merges mark the last piece of a word
WORD_GOES_ON = "@@"  # and its vocabulary marks every other piece


class Pieces(NamedTuple):
    inputs: dict[str, list[int]]  # by the names that a model gives them
    words: list[int | None]  # the number of each piece's word, or None for a special piece
    offsets: list[tuple[int, int]]


class PieceCutter:
    """Reads a fast tokenizer, or PhoBERT's two files, for which transformers gives no offsets."""

    def __init__(self, folder: Path, most_pieces: int) -> None:
        self._model_ids: list[int] | None = None
        # PhoBERT's own files come first, since transformers reads those even beside a tokenizer.json.
        if (folder / PHOBERT_MERGES).is_file() and (folder / PHOBERT_PIECES).is_file():
            self._tokenizer, self._model_ids = _phobert(folder)
        elif (folder / FAST_TOKENIZER).is_file():
            self._tokenizer = Tokenizer.from_file(str(folder / FAST_TOKENIZER))
        else:
            wanted = f"{FAST_TOKENIZER}, or PhoBERT's {PHOBERT_PIECES} and {PHOBERT_MERGES}"
            raise ModelError(f"{folder} has no tokenizer; it needs {wanted}")
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(most_pieces)

    def cut(self, text: str) -> Pieces:
        encoding = self._tokenizer.encode(text.encode(errors="replace").decode())  # half an emoji would be an error
        ids = encoding.ids
        if self._model_ids:
            ids = [self._model_ids[number] for number in ids]
        inputs = {"input_ids": ids, "attention_mask": encoding.attention_mask, "token_type_ids": encoding.type_ids}
        return Pieces(inputs, encoding.word_ids, encoding.offsets)


def _phobert(folder: Path) -> tuple[Tokenizer, list[int]]:
    """A tokenizer, and the model's id for each of its ids. Merging passes through pieces that the model lacks."""
    model_ids = {piece: number for number, piece in enumerate(SPECIAL)}
    for (piece,) in _counted_rows(folder / PHOBERT_PIECES, 1):
        symbol = piece.removesuffix(WORD_GOES_ON) if piece.endswith(WORD_GOES_ON) else piece + WORD_END
        model_ids[symbol] = len(model_ids)
    merges = [(left, right) for left, right in _counted_rows(folder / PHOBERT_MERGES, 2)]
    merged = (symbol for left, right in merges for symbol in (left, right, left + right))
    symbols = {symbol: number for number, symbol in enumerate(dict.fromkeys([*model_ids, *merged]))}

    tokenizer = Tokenizer(models.BPE(symbols, merges, unk_token=UNKNOWN, end_of_word_suffix=WORD_END))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    edges = [(edge, symbols[edge]) for edge in (OPENING, CLOSING)]
    tokenizer.post_processor = processors.TemplateProcessing(f"{OPENING} $A {CLOSING}", special_tokens=edges)
    return tokenizer, [model_ids.get(symbol, model_ids[UNKNOWN]) for symbol in symbols]


def _counted_rows(path: Path, width: int) -> list[list[str]]:
    """Each line has `width` pieces and then a count, which is dropped."""
    rows = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig", errors="replace").split("\n"), 1):
        if not line.strip() or line.startswith("#version"):
            continue
        *pieces, _ = line.rstrip().rsplit(" ", width)
        if len(pieces) != width:
            shape = " ".join(["PIECE"] * width)
            raise ModelError(f"{path}:{number}: expected `{shape} COUNT`, as in PhoBERT's {path.name}")
        rows.append(pieces)
    return rows
