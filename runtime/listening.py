"""Commands from a microphone, as they are spoken."""

import weakref
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Self

from .microphone import Heard, Microphone
from .model import Model
from .recognizer import Detection, Level, Recognizer


class Listener:
    """An iterator of detections, made by `listen`.

    `press`, `release` and `stop` may be called from any thread. `recognizer` is for the thread
    that iterates, to switch commands or change the sensitivity.
    """

    def __init__(
        self,
        microphone: Microphone,
        recognizer: Recognizer,
        on_level: Callable[[Level], None] | None,
    ) -> None:
        self.recognizer = recognizer
        self.input = microphone.input
        self._microphone = microphone
        self._on_level = on_level
        self._ready: deque[Detection] = deque()
        self._position = 0
        self._seconds_dropped = 0.0
        self._pressed = False
        self._close = weakref.finalize(self, microphone.close)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Detection:
        while not self._ready:
            if not self._close.alive:
                raise StopIteration
            if heard := self._microphone.read():
                self._hear(heard)
        return self._ready.popleft()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def press(self) -> None:
        """Opens the push-to-talk gate."""
        self._microphone.post(self._press)

    def release(self) -> None:
        """Closes the gate. The iterator then gives one result, which may be a refusal."""
        self._microphone.post(self._release)

    def stop(self) -> None:
        """Ends the iteration after the results of the audio so far."""
        self.release()
        self._microphone.post(self.close)

    def close(self) -> None:
        """Frees the microphone now."""
        self._close()

    def _press(self) -> None:
        if not self._pressed:  # a held key repeats
            self._pressed = True
            self.recognizer.press()

    def _release(self) -> None:
        self._pressed = False
        if result := self.recognizer.release():
            self._deliver([result])

    def _hear(self, heard: Heard) -> None:
        if dropped := heard.position - self._position:
            self._seconds_dropped += dropped / self.input.rate
            if not self._pressed:
                self.recognizer.flush()  # unheeded: "gear" may be what the gap left of "gear down"
        self._position = heard.position + len(heard.frames)
        self._deliver(self.recognizer.process(heard.frames))
        if self._on_level:
            self._on_level(self.recognizer.take_level())

    def _deliver(self, detections: Iterable[Detection]) -> None:
        late = self._seconds_dropped
        self._ready.extend(replace(d, start=d.start + late, end=d.end + late) for d in detections)


def listen(
    model: Model,
    *,
    device: int | str | None = None,
    push_to_talk: bool = False,
    sensitivity: float | None = None,
    near_misses: bool = False,
    on_level: Callable[[Level], None] | None = None,
) -> Listener:
    """Opens a microphone. Refusals come too, with `command` None, if asked for by `near_misses`
    or `push_to_talk`. `on_level` is called for each block of audio."""
    microphone = Microphone(device)
    try:
        recognizer = Recognizer(
            model,
            microphone.rate,
            mode="push-to-talk" if push_to_talk else "continuous",
            sensitivity=sensitivity,
            near_misses=near_misses,
        )
    except BaseException:
        microphone.close()
        raise
    return Listener(microphone, recognizer, on_level)
