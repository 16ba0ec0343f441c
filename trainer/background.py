"""Columns that stand for everything but the commands: noise, and other speech."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from sayso.runtime.stages import Columns

from .matching import Background, quantised, unit_rows
from .projection import sum_by_label
from .shipped import general_speech
from .systems import Projection
from .tables import TILE_ROWS

MOST_FRAMES = 4000


def quiet_count(speech_count: int) -> int:
    """Noise gets about a third as many columns as speech, in whole tiles."""
    return TILE_ROWS * (1 + speech_count // (3 * TILE_ROWS))


def fit_background(
    rng: Generator, projection: Projection, rate: int, quiet: Columns, count: int
) -> Background:
    """`quiet` holds feature columns of noise alone."""
    centroids = general_speech(projection.system.name, rate).centroids
    speech = (centroids - projection.centre) @ projection.matrix.T
    return Background(cluster(rng, quiet, quiet_count(count)), cluster(rng, speech, count))


def cluster(rng: Generator, points: NDArray[np.floating] | Columns, count: int) -> Columns:
    """Spherical k-means."""
    sample = unit_rows(points[rng.permutation(len(points))[:MOST_FRAMES]].astype(np.float32))
    centres = sample[:count]
    for _ in range(8 if count else 0):
        nearest = (sample @ centres.T).argmax(1)
        centres = unit_rows(0.01 * centres + sum_by_label(sample, nearest, len(centres)))
    return quantised(centres)
