"""From the teacher's vectors to the encoder's targets, and classes of speech sounds among them."""

import numpy as np
import torch
from torch.nn.functional import normalize

from .corpus import Corpus

DIMENSIONS = 64


def make_targets(teacher: torch.Tensor, corpus: Corpus) -> torch.Tensor:
    """A vector of unit length for each frame: the leading components, half whitened."""
    clips = _centred(teacher, corpus)
    sample = torch.cat([clip[::10] for clip in clips]).float()
    variances, directions = torch.linalg.eigh(sample.T @ sample / len(sample))
    half_whitened = directions[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** 0.25
    return normalize(torch.cat([clip.float() @ half_whitened for clip in clips]))


def cluster(points: torch.Tensor, count: int) -> torch.Tensor:
    """Spherical k-means on a sample of the points."""
    sample = points[torch.randperm(len(points))[: 100 * count]]
    centres = sample[:count]
    for _ in range(6):
        centres = normalize((centres * 0.01).index_add(0, nearest(sample, centres), sample))
    return centres


def nearest(points: torch.Tensor, centres: torch.Tensor) -> torch.Tensor:
    return torch.cat([(part @ centres.T).argmax(1) for part in points.split(1024)])


def _centred(teacher: torch.Tensor, corpus: Corpus) -> list[torch.Tensor]:
    """Without the teacher's position code, and without each clip's mean: its voice and channel."""
    clips = teacher.split(np.diff(corpus.bounds).tolist())
    totals = torch.zeros(max(map(len, clips)), teacher.shape[1])
    counts = torch.zeros(len(totals), 1)
    for clip in clips:
        totals[: len(clip)] += clip
        counts[: len(clip)] += 1
    for clip in clips:
        clip -= totals[: len(clip)] / counts[: len(clip)]
        clip -= clip.float().mean(0)
    return list(clips)
