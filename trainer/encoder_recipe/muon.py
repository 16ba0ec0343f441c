"""Muon (Jordan and others, 2024): momentum, made orthogonal before each step.

PyTorch's own works in bfloat16, which on most processors costs more than the rest of a step.
"""

from collections.abc import Sequence

import torch

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)


class Muon:
    def __init__(self, matrices: Sequence[torch.Tensor], decay: float) -> None:
        self.matrices, self.decay = matrices, decay
        side = max(max(matrix.shape) for matrix in matrices)
        self.velocity = torch.zeros(len(matrices), side, side)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        gradients = torch.zeros_like(self.velocity)
        for padded, matrix in zip(gradients, self.matrices, strict=True):
            assert matrix.grad is not None
            padded[: matrix.shape[0], : matrix.shape[1]] = matrix.grad
        self.velocity.lerp_(gradients, 1 - MOMENTUM)
        changes = _orthogonal(gradients.lerp_(self.velocity, MOMENTUM))
        for change, matrix in zip(changes, self.matrices, strict=True):
            matrix.mul_(1 - rate * self.decay)
            matrix.sub_(change[: matrix.shape[0], : matrix.shape[1]], alpha=rate)


def _orthogonal(matrices: torch.Tensor) -> torch.Tensor:
    linear, cubic, quintic = NEWTON_SCHULZ
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = matrices @ matrices.mT
        matrices = linear * matrices + (cubic * gram + quintic * gram @ gram) @ matrices
    return matrices
