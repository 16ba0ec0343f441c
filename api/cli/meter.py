"""The level meter: one line at a terminal, and nothing elsewhere."""

import math
import sys
import time

from .output import CLEAR_LINE

WIDTH = 30
RANGE_DB = 60
REDRAW_SECONDS = 0.1
CLIP_NOTICE_SECONDS = 1.5


class Meter:
    def __init__(self) -> None:
        self._visible = sys.stderr.isatty()
        self._peak = 0.0
        self._next_draw = 0.0
        self._clipped_until = 0.0

    def show(self, peak: float) -> None:
        self._peak = max(self._peak, peak)
        if not self._visible or (now := time.monotonic()) < self._next_draw:
            return
        if self._peak > 0.99:
            self._clipped_until = now + CLIP_NOTICE_SECONDS
        decibels = 20 * math.log10(max(self._peak, 1e-5))
        bar = "#" * round(WIDTH * min(1 + decibels / RANGE_DB, 1))
        notice = "  too loud: turn the input down" if now < self._clipped_until else ""
        sys.stderr.write(f"{CLEAR_LINE}[{bar:{WIDTH}}] {decibels:4.0f} dB{notice}")
        sys.stderr.flush()
        self._peak, self._next_draw = 0.0, now + REDRAW_SECONDS
