"""A device that runs Sayso's firmware: load a model into it, and send audio through it."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sayso.runtime.audio import Converter
from sayso.runtime.audio_file import AudioFile
from sayso.runtime.errors import DeviceError
from sayso.runtime.files import PathLike
from sayso.runtime.model import Model
from sayso.runtime.recognizer import Detection
from sayso.runtime.recordings import Outcome, outcomes

from . import protocol
from .link import Link
from .protocol import STAGES, DeviceInfo, Event, Request, Status, numbers, split_number

Progress = Callable[[str, int, int], None]

CONTINUOUS, BEST = 0, 2
UPLOAD_ATTEMPTS = 3


class DeviceResetError(DeviceError):
    """The device has forgotten the upload or the audio in hand."""


class Device:
    """`port` is a serial port's name or a pyserial URL."""

    def __init__(self, port: str) -> None:
        self.port = port
        self._link = Link(port)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self._link.close()

    def info(self) -> DeviceInfo:
        payload = self._ask(Request.INFO)
        version, _ = split_number(payload)
        if version != protocol.VERSION:
            raise DeviceError(
                f"{self.port} speaks protocol {version}, and this Sayso speaks "
                f"{protocol.VERSION}. Use firmware and Sayso of one release."
            )
        return protocol.decode_info(payload)

    def describe(self) -> dict[str, Any]:
        """The facts of `sayso device info`. Those that need a model, or audio, may be None."""
        info = self.info()
        held = {
            "model_crc": info.model_crc,
            "model_bytes": info.model_bytes,
            "label": json.loads(self._text(Request.NOTES))["label"] if info.model_bytes else None,
            "word_count": info.word_count,
            "sample_rate": info.sample_rate,
            "audio_seconds": round(info.samples / max(info.sample_rate, 1), 2),
            "instructions_per_second": info.instructions_per_second,
            "worst_frame_instructions": info.worst_frame_instructions or None,
        }
        return {
            "board": info.board,
            "core_version": info.core_version,
            "format_version": info.format_version,
            "stages": stage_names(info.stages),
            "slot_bytes": info.slot_bytes,
            "workspace_bytes": info.workspace_bytes,
            **(held if info.model_bytes else dict.fromkeys(held)),
        }

    def load(self, model: Model, progress: Progress | None = None) -> DeviceInfo:
        """Replaces the device's model. After any failure it still has a whole one, old or new."""
        info = self.info()
        check_fit(model, info)
        for _ in range(UPLOAD_ATTEMPTS):
            with suppress(DeviceResetError):
                self._upload(model, info.max_data, progress)
            info = self.info()
            if info.model_crc == model.info.crc:
                return info
        raise DeviceError(
            f"{self.port} restarted during each of {UPLOAD_ATTEMPTS} uploads, and keeps the model "
            "it had. Check its power supply."
        )

    def events(self, blocks: Iterable[NDArray[np.int16]], best: bool = False) -> Iterator[Event]:
        """The core's events for one recording, which must be at the model's rate."""
        step = self.info().max_data
        self._ask(Request.START, numbers(BEST if best else CONTINUOUS))
        for block in blocks:
            audio = memoryview(block.astype("<i2").tobytes())
            while audio:
                taken, event = split_number(self._ask(Request.AUDIO, bytes(audio[:step])))
                audio = audio[2 * taken :]
                if event:
                    yield protocol.decode_event(event)
        while event := self._ask(Request.FLUSH):
            yield protocol.decode_event(event)

    def recognize(self, path: PathLike, best: bool = False) -> Iterator[Detection]:
        """The commands that the device finds in an audio file."""
        rate = self.info().sample_rate
        if not rate:
            raise self._refusal(Status.NO_MODEL)
        names = _Names(self._text)
        for event in self.events(_blocks(path, rate), best):
            yield Detection.from_event(names, rate, *event)

    def recognize_files(self, paths: Iterable[str], best: bool = False) -> Iterator[Outcome]:
        """Each file's detections, and its error if it cannot be read."""
        return outcomes(paths, partial(self.recognize, best=best))

    def _upload(self, model: Model, step: int, progress: Progress | None) -> None:
        size = len(model.blob)
        padded = model.blob + b"\xff" * (-size % protocol.WRITE_UNIT)
        self._ask(Request.BEGIN, numbers(size, model.info.crc))
        for offset in range(0, size, step):
            self._ask(Request.WRITE, numbers(offset) + padded[offset : offset + step])
            if progress:
                progress("Loading", min(offset + step, size), size)
        self._ask(Request.COMMIT)

    def _text(self, kind: Request, *key: int) -> str:
        length, text = split_number(self._ask(kind, numbers(*key, 0)))
        while len(text) < length:
            text += split_number(self._ask(kind, numbers(*key, len(text))))[1]
        return text.decode(errors="replace")

    def _ask(self, kind: Request, payload: bytes = b"") -> bytes:
        reply = self._link.request(kind, payload)
        if reply.status != Status.OK:
            raise self._refusal(reply.status)
        return reply.payload

    def _refusal(self, status: int) -> DeviceError:
        if status == Status.OUT_OF_ORDER:
            return DeviceResetError(
                f"{self.port} restarted, or tired of waiting for audio. Try again."
            )
        if status == Status.NO_MODEL:
            cause = f"holds no model. Load one with `sayso export MODEL --port {self.port}`"
        elif status == Status.FLASH_FAILED:
            cause = "could not write its flash, which may be worn or locked. It keeps its model"
        else:
            cause = f"refused with status {status}. Use firmware and Sayso of one release"
        return DeviceError(f"{self.port} {cause}.")


class _Names(dict[int, str]):
    """Asks the device for each name when it is first needed."""

    def __init__(self, text: Callable[[Request, int], str]) -> None:
        self._text = text

    def __missing__(self, key: int) -> str:
        return self.setdefault(key, self._text(Request.NAME, key))


def _blocks(path: PathLike, rate: int) -> Iterator[NDArray[np.int16]]:
    with AudioFile(path) as file:
        converter = Converter(file.rate, rate)
        yield from map(converter.convert, file.blocks())
        yield converter.drain()


def stage_names(stages: int) -> list[str]:
    return [name for bit, name in STAGES.items() if stages & bit]


def check_fit(model: Model, device: DeviceInfo) -> None:
    """Refuses a model that the device could not run, with every reason."""
    needs = model.info
    if needs.format_version > device.format_version:
        raise DeviceError(
            f"The model has format {needs.format_version}, and {device.board} reads up to "
            f"{device.format_version}. Update its firmware."
        )
    reasons = [
        f"it needs {needed:,} bytes of {memory} and the device has {available:,}"
        for memory, needed, available in (
            ("flash", needs.size, device.slot_bytes),
            ("RAM", needs.workspace_bytes, device.workspace_bytes),
        )
        if needed > available
    ]
    reasons += [
        f"it needs the {stage} stage, which this firmware leaves out"
        for stage in stage_names(needs.stages & ~device.stages)
    ]
    if reasons:
        raise DeviceError(
            f"The model does not fit {device.board}: {'; '.join(reasons)}. "
            "Train with `--config tiny` or fewer words."
        )
