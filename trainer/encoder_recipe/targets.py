"""From the teacher's vectors to the distillation targets."""

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from torch.nn.functional import normalize

from ..arrays import Floats, unit_rows
from .corpus import Corpus

DIMENSIONS = 64
WHITENING = 0.5  # the power of its variance by which each component is divided
SMOOTHING = 1.0  # frames: the teacher's finer timing cannot be heard through noise


def make_targets(teacher: torch.Tensor, corpus: Corpus) -> Floats:
    """A vector of unit length for each frame: the leading principal components, whitened."""
    clips = _centred(teacher, corpus)
    sample = torch.cat([clip[::10] for clip in clips]).float()
    variances, directions = torch.linalg.eigh(sample.T @ sample / len(sample))
    whitened = directions[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** WHITENING
    targets = normalize(torch.cat([clip.float() @ whitened for clip in clips])).numpy()
    return unit_rows(gaussian_filter1d(targets, SMOOTHING, axis=0))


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
