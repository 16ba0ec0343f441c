"""The encoder in floating point, and its conversion to the core's table."""

import struct

import numpy as np
import torch
from torch import nn

from sayso.runtime.stages import BAND_SLOTS

from ..tables import layer_table
from .targets import DIMENSIONS

WIDTH = 80
DILATIONS = (1, 2, 4, 8, 2, 1)
LOOK_AHEAD = 4
CEILING = 127 / 16  # of the core's Q4 activations


def _input_map() -> torch.Tensor:
    """Takes the mean out of the levels but for a trace. It folds into the first layer."""
    return torch.block_diag(torch.eye(BAND_SLOTS) - 0.6 / BAND_SLOTS, torch.eye(BAND_SLOTS)) / 20


class Block(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.taps = nn.Parameter(torch.randn(3, WIDTH) * 0.5)  # oldest first
        self.bias = nn.Parameter(torch.zeros(WIDTH))
        self.across = nn.Linear(WIDTH, WIDTH)

    def forward(self, residual: torch.Tensor) -> torch.Tensor:
        step = self.dilation
        past = nn.functional.pad(residual.clamp(-CEILING, CEILING), (0, 0, 0, 0, 2 * step, 0))
        taps = self.taps
        filtered = (
            taps[0] * past[: -2 * step] + taps[1] * past[step:-step] + taps[2] * past[2 * step :]
        )
        mixed: torch.Tensor = self.across((filtered + self.bias).clamp(0, CEILING))
        return residual + mixed


class Encoder(nn.Module):
    """Takes normalised columns by frame, scene and band."""

    input_map: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("input_map", _input_map())
        self.first = nn.Linear(2 * BAND_SLOTS, WIDTH)
        self.blocks = nn.Sequential(*map(Block, DILATIONS))
        self.head = nn.Linear(WIDTH, DIMENSIONS)

    def residual(self, normalised: torch.Tensor) -> torch.Tensor:
        """What the core computes."""
        return self.blocks(self.first(normalised @ self.input_map))

    def forward(self, normalised: torch.Tensor) -> torch.Tensor:
        return self.head(self.residual(normalised).clamp(-CEILING, CEILING))


@torch.no_grad()
def encoder_table(encoder: Encoder) -> bytes:
    """All but the head, whose place each vocabulary's projection takes."""
    first = encoder.first.weight @ encoder.input_map
    table = struct.pack("<HH", WIDTH, len(DILATIONS))
    table += layer_table(256 * first.numpy(), 256 * encoder.first.bias.numpy())
    for block in encoder.blocks:
        assert isinstance(block, Block)
        table += struct.pack("<HH", block.dilation, 0)
        table += np.rint(1024 * block.taps.numpy()).astype("<i2").tobytes()
        table += np.rint(256 * block.bias.numpy()).astype("<i2").tobytes()
        table += layer_table(16 * block.across.weight.numpy(), 256 * block.across.bias.numpy())
    return table
