"""Make an LSTM safe to run in int8.

onnxruntime scales int8 activations by their range over the whole batch, so a message's scores
would depend on its company. Here two extra inputs and two extra units always hold the extremes,
which makes that range the same in every batch.
"""

import torch
from torch import Tensor, nn

SATURATED = 30.0  # a bias that holds a gate fully open


class PinnedLstm(nn.Module):
    """Gives what `lstm` gives, for inputs whose columns stay within `bounds`."""

    def __init__(self, lstm: nn.LSTM, bounds: Tensor) -> None:
        super().__init__()
        inputs, hidden = lstm.input_size, lstm.hidden_size
        self.wide = nn.LSTM(inputs + 2, hidden + 2, bidirectional=True, batch_first=True)
        for name, narrow in lstm.state_dict().items():
            gates = getattr(self.wide, name).data.zero_().unflatten(0, (4, -1))  # input, forget, cell, output
            if name.startswith("weight"):
                gates[:, :hidden, :-2] = (narrow * bounds if "_ih" in name else narrow).unflatten(0, (4, -1))
            else:
                gates[:, :hidden], gates[:, hidden:] = narrow.unflatten(0, (4, -1)), SATURATED / 2
                gates[2, -1] *= -1  # so one cell grows as fast as any can, and the other falls
        self.scale, self.extremes = 1 / bounds, torch.tensor([0.0] * inputs + [1, -1])
        self.own = torch.arange(2 * hidden + 4).view(2, -1)[:, :hidden].flatten()

    def forward(self, inputs: Tensor) -> tuple[Tensor]:
        padded = nn.functional.pad((inputs * self.scale).clamp(-1, 1), (0, 2)) + self.extremes
        return (self.wide(padded)[0].index_select(2, self.own),)
