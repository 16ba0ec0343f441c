"""Audio from files and arrays, brought to the form the core takes."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .audio_file import AudioFile, check_rate
from .errors import AudioError
from .files import PathLike
from .samples import FULL_SCALE, Mixer, Samples, as_float, as_frames

if TYPE_CHECKING:
    import soxr

_INT16 = np.dtype(np.int16)


def read_audio(path: PathLike) -> tuple[Samples, int]:
    """A whole file as mono with full scale at 1, and its rate."""
    with AudioFile(path) as file:
        return as_mono(np.concatenate(list(file.blocks()))), file.rate


def as_mono(samples: ArrayLike) -> Samples:
    frames = as_frames(samples)
    mixer = Mixer(frames.shape[1])
    return np.concatenate([mixer.mix(frames), mixer.drain()])


def to_int16(samples: ArrayLike) -> NDArray[np.int16]:
    """Rounds and saturates."""
    return _quantize(as_float(samples))


def _quantize(samples: Samples) -> NDArray[np.int16]:
    scaled = samples * FULL_SCALE
    np.minimum(np.maximum(scaled, -FULL_SCALE, out=scaled), FULL_SCALE - 1, out=scaled)
    return np.rint(scaled, out=scaled).astype(np.int16, order="C")


def resample(samples: ArrayLike, rate: int, new_rate: int) -> Samples:
    mono = as_mono(samples)
    resampler = _resampler(rate, new_rate)
    return resampler.resample_chunk(mono, last=True) if resampler else mono


def _resampler(rate: int, new_rate: int) -> "soxr.ResampleStream | None":
    if rate == new_rate:
        return None
    import soxr

    return soxr.ResampleStream(rate, new_rate, 1, dtype="float32")


class Converter:
    """Turns a stream of arrays into contiguous native int16 mono at `new_rate`."""

    def __init__(self, rate: int, new_rate: int) -> None:
        check_rate(rate)
        self._resampler = _resampler(rate, new_rate)
        self._mixer: Mixer | None = None

    def convert(self, samples: ArrayLike) -> NDArray[np.int16]:
        if (
            type(samples) is np.ndarray
            and samples.dtype == _INT16
            and samples.shape[1:] in ((), (1,))
            and samples.ndim
            and not (self._resampler or self._mixer)
        ):
            return samples.ravel()
        frames = as_frames(samples, self._mixer.channels if self._mixer else None)
        if not len(frames):
            return np.empty(0, np.int16)
        self._mixer = self._mixer or Mixer(frames.shape[1])
        if frames.shape[1] != self._mixer.channels:
            raise AudioError(
                f"The audio changed from {self._mixer.channels} channels to {frames.shape[1]}. "
                "Call flush() between recordings."
            )
        return self._finish(self._mixer.mix(frames), last=False)

    def drain(self) -> NDArray[np.int16]:
        """What is still held back. The next array starts a new stream."""
        if not self._mixer:
            return np.empty(0, np.int16)
        tail = self._finish(self._mixer.drain(), last=True)
        self._mixer = None
        if self._resampler:
            self._resampler.clear()
        return tail

    def _finish(self, mono: Samples, last: bool) -> NDArray[np.int16]:
        if self._resampler:
            mono = self._resampler.resample_chunk(np.ascontiguousarray(mono), last=last)
        return _quantize(mono)
