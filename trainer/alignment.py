"""Splitting each word into columns, and saying which column every frame of a copy belongs to."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sayso.runtime import stages
from sayso.runtime.stages import Bounds, Columns

from .copies import LEAD_IN, Copies, Spoken
from .matching import Background, Scoring, Template, matcher_table, quantised
from .projection import sum_by_label

FEWEST_COLUMNS = 4
ROUNDS = 3
EDGE_SLACK = 5  # frames by which a take's ends may disagree with the other takes'
SCORING = Scoring(base=32, speech_weight=0, dwell_limit=127)


@dataclass(frozen=True)
class Layout:
    """Columns are numbered across the vocabulary; words that sound alike in part share some."""

    columns: list[NDArray[np.intp]]  # by word
    take_labels: NDArray[np.intp]  # of each frame of the plain takes; -1 outside the word
    take_bounds: Bounds
    take_frames: NDArray[np.floating]

    @property
    def count(self) -> int:
        return 1 + max(int(columns.max()) for columns in self.columns)

    def labels(self, copies: Copies) -> NDArray[np.intp]:
        """A copy inherits its take's alignment, which noise has not blurred."""
        takes = copies.takes[copies.frame_copies()]
        frames = np.rint(copies.progress * self.take_frames[takes] + (LEAD_IN - 0.2)).astype(
            np.intp
        )
        frames = np.clip(
            frames + self.take_bounds[takes],
            self.take_bounds[takes],
            self.take_bounds[takes + 1] - 1,
        )
        return self.take_labels[frames]


def clips_of(bounds: Bounds, chosen: NDArray[np.intp]) -> tuple[NDArray[np.intp], Bounds]:
    """The frames of the chosen clips, and their bounds once gathered."""
    lengths = bounds[chosen + 1] - bounds[chosen]
    gathered = stages.bounds_of(lengths)
    return np.repeat(bounds[chosen] - gathered[:-1], lengths) + np.arange(gathered[-1]), gathered


def lay_out(spoken: Spoken, plain: Copies, features: Columns, frames_per_column: float) -> Layout:
    """`plain` holds each take once, and `features` its columns."""
    labels = np.full(len(features), -1, np.intp)
    columns, first = [], 0
    for word in range(spoken.words.max() + 1):
        takes = np.flatnonzero(spoken.words == word)
        count = max(round(np.median(spoken.frames[takes]) / frames_per_column), FEWEST_COLUMNS)
        frames, bounds = clips_of(plain.bounds, takes)
        path = _align_takes(features[frames], plain.progress[frames], bounds, count)
        labels[frames] = np.where(path < 0, -1, path + first)
        columns.append(first + np.arange(count))
        first += count
    return Layout(columns, labels, plain.bounds, spoken.frames)


def _align_takes(
    features: Columns, progress: NDArray[np.float32], bounds: Bounds, count: int
) -> NDArray[np.intp]:
    """Starts from even parts, then lets the matcher move the joints."""
    path = np.where((progress >= 0) & (progress < 1), progress * count, -1).astype(np.intp)
    nothing = Background(features[:0], features[:0])
    rows = features.astype(np.float32)
    for _ in range(ROUNDS if len(bounds) > 2 else 0):
        means = sum_by_label(rows[path >= 0], path[path >= 0], count)
        table = matcher_table([Template(0, quantised(means), 1)], nothing, SCORING)
        path = stages.align(table, features, bounds, LEAD_IN + EDGE_SLACK)[0].astype(np.intp)
    return path
