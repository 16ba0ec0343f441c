"""Cosine dynamic time warping against many templates at once, with librosa's steps."""

from collections.abc import Sequence

import numba
import numpy as np
from numpy.typing import NDArray

Frames = NDArray[np.float32]  # time by feature


def _warp(costs: Frames, edges: NDArray[np.int64]) -> Frames:
    distances = np.empty(len(edges) - 1, np.float32)
    for template in range(len(distances)):
        left, width = edges[template], edges[template + 1] - edges[template]
        totals = np.full(width + 1, np.inf, np.float32)
        for row in range(len(costs)):
            diagonal = np.float32(np.inf if row else 0)
            for column in range(width):
                least = min(diagonal, totals[column + 1], totals[column])
                diagonal = totals[column + 1]
                totals[column + 1] = least + costs[row, left + column]
        distances[template] = totals[width] / (width + len(costs))
    return distances


_compiled_warp = numba.njit(cache=True)(_warp)


def unit(rows: Frames) -> Frames:
    return np.asarray(rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-12), np.float32)


class Templates:
    def __init__(self, templates: Sequence[Frames]) -> None:
        self._edges = np.cumsum([0, *map(len, templates)])
        self._columns = unit(np.concatenate(templates)).T

    def distances(self, frames: Frames) -> Frames:
        """To each template: the best path's cost over the sum of both lengths."""
        return np.asarray(_compiled_warp(1 - unit(frames) @ self._columns, self._edges))
