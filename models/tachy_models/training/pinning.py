"""Make networks safe to run in int8.

onnxruntime scales int8 activations by their range over the whole batch, so a message's scores
would depend on its company. Here extra inputs and extra units, the pins, always hold the extremes,
which makes that range the same in every batch of equally long messages.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from tachy_models.packing import TOP
from tachy_models.training.student import Student, table_rows

SATURATED = 30.0  # a bias that holds a gate fully open
PINS = 2  # one for the highest value, and one for the lowest
UNCLIPPED = 0.9995  # the share of a table's values that fit in a byte
GATES = 4  # of an LSTM
CELL_GATE = 2  # the one that gives a cell its new content


class PinnedLinear(nn.Module):
    """Gives what `linear` gives. Each row is scaled to fill the range."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight = nn.Parameter(pad(linear.weight.data, (0, PINS)).T.contiguous())
        self.bias = linear.bias

    def forward(self, rows: Tensor) -> Tensor:
        peaks = rows.abs().amax(-1, keepdim=True) + 1e-9
        with_highest = pad(rows / peaks, (0, 1), value=1)
        pinned = pad(with_highest, (0, 1), value=-1)
        return pinned @ self.weight * peaks + self.bias


class PinnedStudent(nn.Module):
    """Gives what a frozen `student` gives, from tables of one byte a value."""

    def __init__(self, student: Student) -> None:
        super().__init__()
        word_steps = _steps(student.word) + _steps(student.shape)  # their vectors are added up
        spelling_steps = _steps(student.spelling)
        pair_steps = _steps(student.pair)
        pins = torch.tensor([TOP, -TOP], dtype=torch.int8).expand(student.pair.num_embeddings, PINS)
        self.tables = [
            _in_steps(student.word, word_steps),
            _in_steps(student.spelling, spelling_steps),
            torch.cat([_in_steps(student.pair, pair_steps), pins], 1),
        ]
        other_columns = len(spelling_steps) + len(pair_steps) + PINS
        self.shape = pad(student.shape.weight.data / word_steps, (0, other_columns))
        self.lower = _pinned(student.lower, torch.cat([word_steps, spelling_steps, pair_steps]), (0, PINS))
        self.upper = _pinned(student.upper, torch.ones(student.width), (PINS, PINS))
        self.norm = student.norm

    def forward(self, features: Tensor) -> Tensor:
        *rows, shape = table_rows(features.permute(2, 1, 0))
        vectors = torch.cat([table[row] for table, row in zip(self.tables, rows, strict=True)], -1)
        lower, _ = self.lower((vectors.float() + self.shape[shape]).clamp(-TOP, TOP))
        upper, _ = self.upper(lower)
        states: Tensor = self.norm((lower + upper)[..., PINS:-PINS])
        return states.transpose(0, 1)


def _steps(table: nn.Embedding) -> Tensor:
    """What one unit of a byte is worth, in each column."""
    steps: Tensor = table.weight.data.abs().quantile(UNCLIPPED, 0) / TOP
    return steps


def _in_steps(table: nn.Embedding, steps: Tensor) -> Tensor:
    return (table.weight.data / steps).round().clamp(-TOP, TOP).to(torch.int8)


def _pinned(lstm: nn.LSTM, steps: Tensor, unread: tuple[int, int]) -> nn.LSTM:
    """The same LSTM with PINS more outputs at either end, for inputs counted in `steps` between `unread` columns."""
    wide = nn.LSTM(lstm.input_size + sum(unread), lstm.hidden_size + PINS, bidirectional=True)
    for name, values in lstm.state_dict().items():
        is_backward = name.endswith("reverse")
        pins = (0, PINS) if is_backward else (PINS, 0)
        if name.startswith("bias"):
            gates = pad(values.unflatten(0, (GATES, -1)), pins, value=SATURATED / 2)  # two biases are added up
            outermost = -1 if is_backward else 0
            gates[CELL_GATE, outermost] *= -1  # so one cell grows as fast as any can, and the other falls
        else:
            reads_inputs = name.startswith("weight_ih")
            weights = pad(values * steps, unread) if reads_inputs else pad(values, pins)
            gates = pad(weights.unflatten(0, (GATES, -1)), (0, 0, *pins))
        getattr(wide, name).data = gates.flatten(0, 1)
    return wide
