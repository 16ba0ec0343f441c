"""A microphone that never hangs or goes deaf without saying why."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .errors import DeviceError
from .inputs import find_input, portaudio

BLOCK_SECONDS = 0.05  # shorter blocks cost more in waking up than in recognising
BACKLOG_SECONDS = 5  # older speech is dropped: nobody expects it to be obeyed any more
UNPLUGGED_SECONDS = 3
ZEROS_AT_FIRST_SECONDS = 3
ZEROS_LATER_SECONDS = 30  # a headset's noise gate gives zeros between words

log = logging.getLogger("sayso")


@dataclass(frozen=True)
class Heard:
    frames: NDArray[np.int16]  # frames by channels
    position: int  # of the first frame, counting those that were dropped


class Microphone:
    """An input, open at its own rate and channels. What it survives goes to the "sayso" log."""

    def __init__(self, device: int | str | None = None) -> None:
        self.input = find_input(device)
        self.rate = self.input.rate
        self._queue: SimpleQueue[Heard | Callable[[], None]] = SimpleQueue()
        self._position = 0
        self._stale_before = 0
        self._ignoring = False
        self._stalled = False
        self._next_overflow_warning = 0
        self._zeros_allowed = ZEROS_AT_FIRST_SECONDS * self.rate
        audio = portaudio()
        try:
            self._stream = audio.RawInputStream(
                samplerate=self.rate,
                blocksize=round(BLOCK_SECONDS * self.rate),
                device=self.input.number,
                channels=self.input.channels,
                dtype="int16",
                callback=self._receive,
            )
            self._stream.start()
        except audio.PortAudioError as error:
            raise DeviceError(
                f'Cannot open the microphone "{self.input.name}": {error.args[0]}. '
                "Close other programs that hold it, or choose another from `sayso devices`."
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stream.close()

    def post(self, action: Callable[[], None]) -> None:
        """From any thread: has `read` call `action` after the audio that has come so far."""
        self._queue.put(action)

    def read(self) -> Heard | None:
        """The next block, or None if it ran a posted action instead."""
        while True:
            try:
                item = self._queue.get(timeout=UNPLUGGED_SECONDS)
            except Empty:
                raise DeviceError(
                    f'The microphone "{self.input.name}" stopped sending audio: it was unplugged, '
                    "or the sound server ended. Reconnect it and start again."
                ) from None
            if not isinstance(item, Heard):
                item()
                return None
            if item.position >= self._stale_before:
                self._stalled = False
                self._watch_for_zeros(item.frames)
                return item

    @contextmanager
    def ignoring(self) -> Iterator[None]:
        """Drops what is said meanwhile, such as while the user answers a question."""
        self._ignoring = True
        try:
            yield
        finally:
            self._ignoring = False

    def _receive(self, buffer: Any, count: int, _time: object, status: Any) -> None:
        position, self._position = self._position, self._position + count
        if status.input_overflow and position >= self._next_overflow_warning:
            self._next_overflow_warning = position + BACKLOG_SECONDS * self.rate
            log.warning(
                "Input overflow: the computer was too busy, and some audio was lost. "
                "Repeat the last command, and close other programs if this recurs."
            )
        if self._queue.qsize() * BLOCK_SECONDS >= BACKLOG_SECONDS:
            self._stale_before = self._position
            self._report_stall()
        elif not self._ignoring:
            frames = np.frombuffer(bytes(buffer), np.int16).reshape(count, -1)
            self._queue.put(Heard(frames, position))

    def _report_stall(self) -> None:
        if not self._stalled:
            self._stalled = True
            log.warning(
                f"The program that reads the results has stalled for {BACKLOG_SECONDS} s. "
                "Audio is dropped until it reads again; move its slow work to another thread."
            )

    def _watch_for_zeros(self, frames: NDArray[np.int16]) -> None:
        if np.count_nonzero(frames):
            self._zeros_allowed = ZEROS_LATER_SECONDS * self.rate
            return
        if 0 < self._zeros_allowed <= len(frames):
            log.warning(
                f'The microphone "{self.input.name}" gives only zeros. Unmute it, let this '
                "program use it in the privacy settings, or choose another from `sayso devices`."
            )
        self._zeros_allowed -= len(frames)
