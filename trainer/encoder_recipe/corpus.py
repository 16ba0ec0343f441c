"""The general speech and noise that the encoder learns from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

RATE = 16_000
HOP = 320
LONGEST_CLIP = 30 * RATE  # the teacher's limit


@dataclass(frozen=True)
class Corpus:
    """Clips laid end to end, each a whole number of hops long."""

    samples: NDArray[np.int16]
    bounds: NDArray[np.int64]  # clip i covers frames bounds[i] to bounds[i + 1]
    folders: NDArray[np.str_]  # a locale or a speaker

    def clip(self, index: int) -> NDArray[np.int16]:
        return self.samples[self.bounds[index] * HOP : self.bounds[index + 1] * HOP]

    def __len__(self) -> int:
        return len(self.folders)


def read_corpus(folder: Path, cache: Path) -> Corpus:
    """Decode every 16 kHz clip below `folder`, once."""
    if not cache.exists():
        paths = sorted(folder.rglob("*.opus"))
        clips = [soundfile.read(path, LONGEST_CLIP, dtype="int16")[0] for path in paths]
        clips = [clip[: len(clip) // HOP * HOP] for clip in clips]
        np.savez(
            cache,
            samples=np.concatenate(clips),
            bounds=np.cumsum([0] + [len(clip) // HOP for clip in clips]),
            folders=np.array([path.parent.relative_to(folder).as_posix() for path in paths]),
        )
    return Corpus(**np.load(cache))
