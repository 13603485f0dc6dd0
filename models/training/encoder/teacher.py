"""The encoder's teacher: a Sentence-BERT that is tuned on our paraphrases."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from tachy_models.training.fitting import DEVICE, fast_maths, fit

Numbered = list[int]  # a sentence, as numbers into a list of words
MOST_PIECES = 3  # of a word
NO_WORD = 0  # pads a sentence
SHORT = 13  # words; tuning leaves out longer sentences, which are slow
SIZE_POWER = 0.6  # a large group is drawn more often than a small one, but not in proportion
RUNS = 8  # of groups, in a batch
RUN_LENGTH = 4  # groups that stand together in our files are alike, which makes them hard to tell apart
EACH_GROUP = 3  # sentences in a batch
SCALE = 15.0  # turns cosines into logits
ANCHOR_WEIGHT = 2.0
RATE = 1.5e-4
READ_AT_ONCE = 128  # sentences


class Teacher(nn.Module):
    """A pretrained model that takes sentences as numbers into `words`, and cuts them into pieces on the device."""

    pieces: Tensor

    def __init__(self, name: str, words: Sequence[str]) -> None:
        super().__init__()
        tokenizer = AutoTokenizer.from_pretrained(name)
        self.bert = AutoModel.from_pretrained(
            name,
            add_pooling_layer=False,
            attention_probs_dropout_prob=0.0,
            hidden_dropout_prob=0.0,
            attn_implementation="eager",  # the fused kernel is slower on short sentences
        ).eval()
        layers = self.bert.encoder.layer
        self.bert.requires_grad_(False)
        layers[len(layers) // 2 :].requires_grad_(True)  # tuning the lower half too would take half as long again
        self.width: int = self.bert.config.hidden_size
        self._opening = tokenizer.cls_token_id
        self._closing = tokenizer.sep_token_id
        self._padding = tokenizer.pad_token_id
        spelled = tokenizer([word.lower() for word in words], add_special_tokens=False)["input_ids"]
        pieces = torch.tensor([(ids + [self._padding] * MOST_PIECES)[:MOST_PIECES] for ids in spelled])
        self.register_buffer("pieces", pieces, persistent=False)

    def forward(self, sentences: Tensor) -> tuple[Tensor, Tensor]:
        """Each sentence's mean state, with unit length; and the state of each word's first piece, two thirds up.

        Higher up, every word's state is much like the sentence's.
        """
        pieces = self.pieces[sentences]
        ids = nn.functional.pad(pieces.flatten(1), (1, 0), value=self._opening)
        ids = nn.functional.pad(ids, (0, 1), value=self._closing)
        is_padding = ids == self._padding
        longest = int((~is_padding).sum(1).max())
        padding_last = is_padding.byte().argsort(dim=1, stable=True)
        ids = ids.gather(1, padding_last[:, :longest])
        is_piece = ids != self._padding
        layers = self.bert(input_ids=ids, attention_mask=is_piece, output_hidden_states=True).hidden_states

        vectors = nn.functional.normalize((layers[-1].float() * is_piece[..., None]).sum(1), dim=-1)
        sizes = (pieces != self._padding).sum(-1)
        firsts = 1 + sizes.cumsum(1) - sizes
        return vectors, layers[len(layers) * 2 // 3].gather(1, firsts[..., None].expand(-1, -1, self.width))

    @torch.no_grad()
    def read(self, sentences: Tensor) -> tuple[Tensor, Tensor]:
        """The same for many equally long sentences, stored compactly. Those with as many pieces run together."""
        order = (self.pieces[sentences] != self._padding).sum((1, 2)).argsort(stable=True)
        vectors = torch.empty(len(sentences), self.width, dtype=torch.bfloat16, device=DEVICE)
        states = torch.empty(*sentences.shape, self.width, dtype=torch.bfloat16, device=DEVICE)
        with fast_maths():
            for rows in order.split(READ_AT_ONCE):
                own_vectors, own_states = self(sentences[rows])
                vectors[rows] = own_vectors.bfloat16()
                states[rows] = own_states.bfloat16()
        return vectors, states


def padded(sentences: Sequence[Numbered]) -> Tensor:
    longest = max(map(len, sentences))
    return torch.tensor([ids + [NO_WORD] * (longest - len(ids)) for ids in sentences], device=DEVICE)


def paraphrase_loss(vectors: Tensor, groups: Tensor) -> Tensor:
    """Each sentence should be nearer to those of its group than to any other (supervised contrastive loss)."""
    is_itself = torch.eye(len(vectors), dtype=torch.bool, device=vectors.device)
    logits = (SCALE * vectors @ vectors.T).float().masked_fill(is_itself, -1e4)
    is_partner = (groups[:, None] == groups) & ~is_itself
    return -(logits.log_softmax(-1) * is_partner).sum() / is_partner.sum()


def tune(teacher: Teacher, groups: Sequence[list[Numbered]], steps: int, checkpoint: Path, seed: int) -> None:
    """Draw each group's sentences together. Each is also held near its first vector, so that little is forgotten."""
    sentences = [sentence for group in groups for sentence in group if len(sentence) <= SHORT]
    owners = torch.tensor([at for at, group in enumerate(groups) for sentence in group if len(sentence) <= SHORT])
    members = [(owners == at).nonzero().flatten().tolist() for at in range(len(groups))]
    shares = [len(own) ** SIZE_POWER for own in members]
    table = padded(sentences)
    anchors, _ = teacher.to(DEVICE).read(table)

    def draw_batch(rng: random.Random) -> list[int]:
        starts = rng.choices(range(len(groups)), shares, k=RUNS)
        chosen = sorted({(start + step) % len(groups) for start in starts for step in range(RUN_LENGTH)})
        return [row for at in chosen for row in rng.sample(members[at], min(EACH_GROUP, len(members[at])))]

    def loss(rows: list[int]) -> Tensor:
        vectors, _ = teacher(table[rows])
        drift = 1 - (vectors * anchors[rows]).sum(-1).mean()
        return paraphrase_loss(vectors, owners[rows].to(DEVICE)) + ANCHOR_WEIGHT * drift

    def draw(rng: random.Random) -> list[list[int]]:
        return [draw_batch(rng) for _ in range(steps)]

    weights = [weight for weight in teacher.parameters() if weight.requires_grad]
    fit(teacher, [{"params": weights, "lr": RATE}], draw, loss, epochs=1, seed=seed, checkpoint=checkpoint)
