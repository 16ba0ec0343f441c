"""From the teacher's vectors to targets that say what was said, and little of who said it."""

from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import normalize

from .corpus import Corpus

DIMENSIONS = 64
NEIGHBOURS = 6
CONTEXT = (-4, -2, 0, 2, 4)


@dataclass(frozen=True)
class Targets:
    vectors: torch.Tensor  # of unit length, one a frame
    neighbours: torch.Tensor  # frames where other voices make the same sound


def make_targets(teacher: torch.Tensor, corpus: Corpus) -> Targets:
    plain = _principal(_centred(teacher, corpus), 160)
    voices = np.repeat(np.unique(corpus.folders, return_inverse=True)[1], np.diff(corpus.bounds))
    neutral = plain
    # Better targets find better neighbours, so the search runs twice.
    for _ in range(2):
        neighbours = _neighbours(normalize(neutral), torch.from_numpy(voices))
        neutral = plain @ _shared_directions(plain, neighbours[:, 0])
    neutral = normalize(neutral)
    others = sum(neutral[column] for column in neighbours.T) / NEIGHBOURS
    return Targets(normalize(neutral + others), neighbours)


def cluster(points: torch.Tensor, count: int) -> torch.Tensor:
    """Spherical k-means on a sample of the points."""
    sample = points[torch.randperm(len(points))[: 100 * count]].float()
    centres = sample[:count]
    for _ in range(6):
        centres = normalize((centres * 0.01).index_add(0, nearest(sample, centres), sample))
    return centres


def nearest(points: torch.Tensor, centres: torch.Tensor) -> torch.Tensor:
    columns = centres.bfloat16().T.contiguous()
    scores = ((part.bfloat16() @ columns).float().numpy() for part in points.split(1024))
    return torch.from_numpy(np.concatenate([score.argmax(1) for score in scores]))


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


def _principal(clips: list[torch.Tensor], count: int) -> torch.Tensor:
    sample = torch.cat([clip[::10] for clip in clips]).float()
    variances, directions = torch.linalg.eigh(sample.T @ sample / len(sample))
    half_whitened = directions[:, -count:] / variances[-count:] ** 0.25
    return torch.cat([clip.float() @ half_whitened for clip in clips])


def _neighbours(frames: torch.Tensor, voices: torch.Tensor) -> torch.Tensor:
    """Each frame's best matches by other voices, over 160 ms, searched within its cluster."""
    frames = frames[:, -DIMENSIONS:].bfloat16()
    keys = torch.cat([frames.roll(-offset, 0) for offset in CONTEXT], 1)
    cells = nearest(keys, cluster(keys, 1024))
    neighbours = torch.arange(len(keys))[:, None].repeat(1, NEIGHBOURS)
    for cell in cells.argsort().split(cells.bincount().tolist()):
        for members in cell[torch.randperm(len(cell))].chunk(len(cell) // 3000 + 1):
            if len(members) > NEIGHBOURS:
                likeness = (keys[members] @ keys[members].T).float()
                likeness.masked_fill_(voices[members, None] == voices[members], -9)
                neighbours[members] = members[likeness.topk(NEIGHBOURS).indices]
    return neighbours


def _shared_directions(frames: torch.Tensor, partners: torch.Tensor) -> torch.Tensor:
    """The directions in which frames agree most with their partners, against how they differ."""
    own, other = frames[::5], frames[partners[::5]]
    variances, axes = torch.linalg.eigh((own - other).T @ (own - other) / len(own))
    whitening = axes / variances.sqrt()
    _, directions = torch.linalg.eigh(whitening.T @ (own.T @ own) @ whitening)
    shared: torch.Tensor = whitening @ directions[:, -DIMENSIONS:]
    return shared
