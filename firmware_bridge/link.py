"""Requests and replies over a serial port that may lose, repeat or damage bytes."""

import errno
import secrets
import time

import serial
from serial.tools.list_ports import comports

from sayso.runtime.errors import DeviceError

from .protocol import END, REPLY, Frame, Request, Status, decode, encode

BAUD_RATE = 115_200
READ_SECONDS = 0.02
RETRY_SECONDS = 0.4  # after silence; a frame and its reply take 0.07 s
HASTY_RETRY_SECONDS = 0.02  # after a sign of damage
GREETING_SECONDS = 5.0  # covers a board that resets when its port opens
PATIENCE_SECONDS = 10.0
LONGEST_REPLY = 1024
SHOWN_BYTES = 48


class Link:
    def __init__(self, port: str) -> None:
        self.port = port
        self._serial = _open(port)
        # A fresh start, so that a reply left over from another run is not taken for ours.
        self._sequence = secrets.randbits(16)
        self._partial = b""
        self._heard = b""
        self._answered = self._echoed = self._complained = False

    def close(self) -> None:
        self._serial.close()

    def request(self, kind: Request, payload: bytes = b"") -> Frame:
        """Sends the request until it is answered. The device acts on it only once."""
        self._sequence = (self._sequence + 1) & 0xFFFF
        request = Frame(kind, 0, self._sequence, payload)
        self._heard, self._complained = b"", False
        give_up = time.monotonic() + (PATIENCE_SECONDS if self._answered else GREETING_SECONDS)
        try:
            while time.monotonic() < give_up:
                self._serial.write(encode(request))
                if reply := self._await_reply(request):
                    self._answered = True
                    return reply
        except serial.SerialTimeoutException:
            pass
        except OSError as error:
            raise DeviceError(
                f"The connection to {self.port} was lost. Check the cable and try again."
            ) from error
        raise DeviceError(self._diagnosis())

    def _await_reply(self, request: Frame) -> Frame | None:
        sent = time.monotonic()
        wait = RETRY_SECONDS
        while time.monotonic() < sent + wait:
            for frame in map(decode, self._read_frames()):
                if frame is None:
                    wait = HASTY_RETRY_SECONDS
                elif frame.status == Status.DAMAGED:
                    wait, self._complained = HASTY_RETRY_SECONDS, True
                elif (frame.type, frame.sequence) == (request.type | REPLY, request.sequence):
                    return frame
                self._echoed |= frame == request
        return None

    def _read_frames(self) -> list[bytes]:
        received = self._serial.read(max(1, self._serial.in_waiting))
        self._heard = (self._heard + received)[:SHOWN_BYTES]
        *whole, partial = (self._partial + received).split(END)
        self._partial = partial[-LONGEST_REPLY:]
        return [escaped for escaped in whole if escaped]

    def _diagnosis(self) -> str:
        if self._complained or (self._answered and self._heard):
            return f"Too many bytes are damaged on {self.port}. Try another or a shorter cable."
        if self._answered:
            return f"{self.port} stopped answering. Check its cable and power, and try again."
        if self._echoed:
            return (
                f"{self.port} only echoes what it is sent, so it is not running Sayso firmware. "
                "Check the port, and that TX is not wired to RX."
            )
        if self._heard:
            return (
                f"{self.port} is not running Sayso firmware at {BAUD_RATE} baud: it sent "
                f"{repr(self._heard)[1:]}. Check the port, or flash the firmware first."
            )
        return (
            f"{self.port} is silent: no answer in {GREETING_SECONDS:.0f} s. Check its power and "
            "cable, that it runs Sayso firmware, and that no other program is using it."
        )


def _open(port: str) -> serial.Serial:
    try:
        return serial.serial_for_url(
            port, BAUD_RATE, timeout=READ_SECONDS, write_timeout=GREETING_SECONDS, exclusive=True
        )
    except (OSError, ValueError, TypeError) as error:  # pyserial's URL parser raises all three
        raise DeviceError(_why_not_open(port, error)) from error


def _why_not_open(port: str, error: Exception) -> str:
    code = getattr(error, "errno", None)
    if code == errno.EACCES:
        return (
            f"No permission to open {port}. Join the group that owns it (often with "
            "`sudo usermod -aG dialout $USER`) and log in again."
        )
    if code in (errno.EBUSY, errno.EAGAIN):
        return f"{port} is in use. Close the program that has it open, such as a serial monitor."
    if isinstance(error.__context__, ConnectionRefusedError):
        return f"Nothing is listening at {port}. Use the port that `sayso device emulate` prints."
    cause = f"There is no port {port}" if code == errno.ENOENT else f"Cannot open {port}: {error}"
    present = ", ".join(sorted(found.device for found in comports())) or "none"
    return f"{cause}. Ports present: {present}. Without a board, try `sayso device emulate`."
