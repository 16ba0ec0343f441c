"""Reading an audio file or a WAV stream block by block, so that length costs no memory."""

import io
import os
import re
import sys
from collections.abc import Iterator
from numbers import Real
from pathlib import Path
from typing import Self

import numpy as np
import soundfile
from numpy.typing import NDArray

from .errors import AudioError
from .files import PathLike
from .samples import as_float

Block = NDArray[np.int16] | NDArray[np.float32]

STANDARD_INPUT = "-"
MIN_RATE, MAX_RATE = 4_000, 384_000
FILE_BLOCK = 1 << 16
STREAM_BLOCK_SECONDS = 0.05
ANY_WIDTH = 24  # bytes that hold a whole number of samples of every width
UNKNOWN_LENGTH = 0x7FFF0000  # arecord, sox and ffmpeg claim at least this when they cannot seek


def check_rate(rate: object) -> None:
    if not isinstance(rate, Real) or not MIN_RATE <= float(rate) <= MAX_RATE:
        raise AudioError(
            f"A sample rate of {rate!r} is not supported. Use {MIN_RATE} to {MAX_RATE} Hz."
        )


class AudioFile:
    """An open file. The path `-` is standard input."""

    def __init__(self, path: PathLike) -> None:
        self.name = os.fspath(path)
        source = sys.stdin.fileno() if path == STANDARD_INPUT else path
        try:
            self._raw = open(source, "rb", closefd=source is path)  # noqa: SIM115
        except OSError as error:
            raise self._error(f"{error.strerror}. Give the path of an audio file.") from error
        try:
            # libsndfile closes the descriptor when it fails, so it gets its own.
            self._sound = soundfile.SoundFile(os.dup(self._raw.fileno()))
        except soundfile.LibsndfileError as error:
            with self._raw:
                raise self._error(self._why_undecodable(error)) from error
        self.rate: int = self._sound.samplerate
        try:
            check_rate(self.rate)
        except AudioError as error:
            with self:
                raise self._error(str(error)) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._sound.close()
        self._raw.close()

    def blocks(self) -> Iterator[Block]:
        """Arrays of frames by channels. Damage is raised after the audio that precedes it."""
        sound, count = self._sound, 0
        size = FILE_BLOCK if self._raw.seekable() else int(self.rate * STREAM_BLOCK_SECONDS)
        dtype = "int16" if sound.subtype == "PCM_16" else "float32"
        try:
            read = self._read_past_header if self._claims_no_samples() else sound.read
            while len(block := read(size, dtype, always_2d=True)):
                count += len(block)
                yield block if dtype == "int16" else as_float(block)
        except soundfile.LibsndfileError as error:
            raise self._error("It is truncated or damaged. Copy or record it again.") from error
        except AudioError as error:
            raise self._error(str(error)) from error
        if self._raw.seekable() and self._is_truncated(count):
            raise self._error(
                f"It is truncated after {count / self.rate:.2f} s. Copy or record it again."
            )
        if not count:
            raise self._error("It is empty: a header with no samples. Record it again.")

    def _claims_no_samples(self) -> bool:
        """As do recorders that stream, or that were stopped before they could write the length."""
        return self._sound.format in ("WAV", "WAVEX") and not self._sound.frames

    def _read_past_header(self, frames: int, dtype: str, always_2d: bool) -> Block:
        sound = self._sound
        content = io.BytesIO(self._raw.read(frames // 12 * sound.channels * ANY_WIDTH))
        layout = (sound.samplerate, sound.channels, sound.subtype, "LITTLE", "RAW")
        with soundfile.SoundFile(content, "r", *layout) as headerless:
            block: Block = headerless.read(-1, dtype, always_2d)
        return block

    def _is_truncated(self, frames_read: int) -> bool:
        # libsndfile reads what there is of a cut file, and tells only its log.
        log = self._sound.extra_info
        if sizes := re.search(r"(?:data|SSND) *: (\d+) \(should be (\d+)\)", log):
            return int(sizes[2]) < int(sizes[1]) < UNKNOWN_LENGTH
        if self._sound.format == "MP3":  # its length may be an estimate
            return bool(frames_read < 0.9 * self._sound.frames)
        return "lacks an end-of-stream" in log

    def _why_undecodable(self, error: soundfile.LibsndfileError) -> str:
        if self._raw.seekable() and not os.fstat(self._raw.fileno()).st_size:
            return "It is empty (0 bytes). Record it again."
        if self.name == STANDARD_INPUT:
            return "Standard input is not a WAV stream. Send WAV, as `arecord -f S16_LE` does."
        file = Path(self.name)
        return (
            f"It cannot be decoded ({error.error_string.rstrip('.')}). Sayso reads WAV, FLAC, Ogg "
            f'and MP3. Convert M4A and others first: ffmpeg -i "{file.name}" "{file.stem}.out.wav"'
        )

    def _error(self, problem: str) -> AudioError:
        return AudioError(f"{self.name}: {problem}")
