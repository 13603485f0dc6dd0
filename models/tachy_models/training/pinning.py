"""Make networks safe to run in int8.

onnxruntime scales int8 activations by their range over the whole batch, so a message's scores
would depend on its company. Here extra inputs and extra units always hold the extremes, which
makes that range the same in every batch of equally long messages.
"""

import torch
from torch import Tensor, nn

from tachy_models.training.student import Student, table_rows

SATURATED = 30.0  # a bias that holds a gate fully open
PINS, TOP = 2, 127


class PinnedLinear(nn.Module):
    """Gives what `linear` gives. Each row is scaled to fill the range."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.functional.pad(linear.weight.data, (0, PINS)).T.contiguous())
        self.bias = linear.bias

    def forward(self, rows: Tensor) -> Tensor:
        peaks = rows.abs().amax(-1, keepdim=True) + 1e-9
        pinned = nn.functional.pad(nn.functional.pad(rows / peaks, (0, 1), value=1), (0, 1), value=-1)
        return pinned @ self.weight * peaks + self.bias


class PinnedStudent(nn.Module):
    """Gives what a frozen `student` gives, from tables of one byte a value."""

    def __init__(self, student: Student) -> None:
        super().__init__()
        tables = [table.weight.data for table in (student.word, student.spelling, student.pair, student.shape)]
        # Hardly any value passes these, and those that do are clipped.
        word, spelling, pair, shape = (table.abs().quantile(0.9995, 0) / TOP for table in tables)
        steps = [word + shape, spelling, pair]
        self.tables = [
            (table / step).round().clamp(-TOP, TOP).to(torch.int8) for table, step in zip(tables, steps, strict=False)
        ]
        self.tables[-1] = torch.cat([self.tables[-1], torch.tensor([[TOP, -TOP]] * len(tables[2])).to(torch.int8)], 1)
        self.shape = nn.functional.pad(tables[3] / steps[0], (0, len(spelling) + len(pair) + PINS))
        self.lower = _pinned(student.lower, torch.cat(steps), (0, PINS))
        self.upper = _pinned(student.upper, torch.ones(student.width), (PINS, PINS))
        self.norm = student.norm

    def forward(self, features: Tensor) -> Tensor:
        *rows, shape = table_rows(features.permute(2, 1, 0))
        vectors = torch.cat([table[row] for table, row in zip(self.tables, rows, strict=True)], -1)
        lower = self.lower((vectors.float() + self.shape[shape]).clamp(-TOP, TOP))[0]
        states: Tensor = self.norm((lower + self.upper(lower)[0])[..., PINS:-PINS])
        return states.transpose(0, 1)


def _pinned(lstm: nn.LSTM, steps: Tensor, unread: tuple[int, int]) -> nn.LSTM:
    """The same LSTM with PINS more outputs at either end, for inputs counted in `steps` between `unread` columns."""
    wide = nn.LSTM(lstm.input_size + sum(unread), lstm.hidden_size + PINS, bidirectional=True)
    for name, narrow in lstm.state_dict().items():
        pins = (0, PINS) if name.endswith("reverse") else (PINS, 0)
        if name.startswith("weight"):
            narrow = nn.functional.pad(narrow * steps, unread) if "_ih" in name else nn.functional.pad(narrow, pins)
            gates = nn.functional.pad(narrow.unflatten(0, (4, -1)), (0, 0, *pins))
        else:
            gates = nn.functional.pad(narrow.unflatten(0, (4, -1)), pins, value=SATURATED / 2)
            gates[2, 0 if pins[0] else -1] *= -1  # so one cell grows as fast as any can, and the other falls
        getattr(wide, name).data = gates.flatten(0, 1)
    return wide
