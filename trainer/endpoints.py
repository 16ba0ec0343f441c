"""Finding the word in a take.

A frame is sound when any band stands above both that band's noise floor and a fixed depth below
its peak, so a faint "s" or "f" counts in the bands where it lives while a vowel's echo does not.
The word grows from the strongest run of such frames by taking in the neighbours that belong to it.
"""

from dataclasses import astuple, dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from sayso.runtime.samples import Samples

FRAMES_PER_SECOND = 100
BAND_EDGES_HZ = (150, 500, 1000, 1700, 2700, 4000, 5500, 8000)

SILENCE_DB = 90.0  # this far below the peak is padding or a closed gate, not the room
ROOM_DB = 7.0  # how far the room's own sound strays above its floor
SYLLABLE_DB = 20.0  # a syllable is no further than this below the loudest

# In frames.
LEAST_ROOM = 10  # with less quiet than this a take was trimmed, and its "floor" is speech
CLICK = 4  # a run this short is a click, or the release of a stop
CLOSURE_BEFORE = 12  # the gap in "s-top"
CLOSURE_AFTER = 18  # the gap in "flap-s"
PAUSE = 70  # between the words of one command
CONSONANTS = 40  # how far they reach from the outermost syllables
FADE_IN = 10  # how far faint sound reaches from clear sound
FADE_OUT = 4


@dataclass(frozen=True)
class Threshold:
    """In decibels, for each band. Low bands are narrow, so their noise varies more, and they hold
    the most echo; weak consonants are high."""

    above_room: tuple[float, ...]
    below_band_peak: tuple[float, ...]
    below_peak: tuple[float, ...]


CLEAR = Threshold(
    above_room=(13, 11, 10, 9, 7, 6, 6),
    below_band_peak=(20, 22, 24, 26, 28, 28, 28),
    below_peak=(23, 28, 33, 38, 44, 46, 46),
)
FAINT = Threshold(
    above_room=(9, 7, 6, 5, 4, 4, 4),
    below_band_peak=(28, 30, 32, 34, 36, 36, 36),
    below_peak=(30, 36, 42, 46, 50, 52, 52),
)


@dataclass(frozen=True)
class Run:
    start: int
    stop: int

    def __len__(self) -> int:
        return self.stop - self.start


def find_word(samples: Samples, rate: int) -> tuple[int, int] | None:
    """The word's first sample and the one after its last, or None if the samples never change."""
    changes = samples[1:] != samples[:-1]
    if not changes.any():
        return None
    first, last = int(changes.argmax()), len(samples) - int(changes[::-1].argmax())
    sound = samples[first:last]
    hop = rate // FRAMES_PER_SECOND
    if len(sound) < LEAST_ROOM * hop:
        return first, last

    power = band_power(sound, rate)
    loudness = _without_clicks(power.sum(axis=1))
    clear, faint = _sound_frames(power, float(loudness.max()))
    if not (clear.any() or faint.any()):
        return first, last
    word = _grow(_runs(clear if clear.any() else faint), loudness, sound, rate)
    word = _with_fades(word, faint)
    # Frame n is centred on sample (n + 1) * hop; the outermost ones stand for the edges.
    start = first + word.start * hop + hop // 2 if word.start > 0 else first
    return start, first + word.stop * hop + hop // 2 if word.stop < len(power) else last


def band_power(samples: Samples, rate: int) -> Samples:
    """Mean square by frame and band. Frames are two hops long; hum and offset are left out."""
    window, bands = _analysis(rate)
    frames = sliding_window_view(samples - samples.mean(), len(window))[:: len(window) // 2]
    spectrum = np.fft.rfft(frames * window)
    power: Samples = (spectrum.real**2 + spectrum.imag**2) @ bands
    return power


@cache
def _analysis(rate: int) -> tuple[Samples, Samples]:
    window = np.hanning(2 * (rate // FRAMES_PER_SECOND) + 1)[:-1]
    edges = np.array([edge for edge in BAND_EDGES_HZ if edge <= rate / 2])
    hertz = np.fft.rfftfreq(len(window), 1 / rate)[:, None]
    bands = ((hertz > edges[:-1]) & (hertz <= edges[1:])) * 2 / (len(window) * (window**2).sum())
    return window.astype(np.float32), bands.astype(np.float32)


def _ratio(decibels: float) -> float:
    return float(10 ** (decibels / 10))


def _without_clicks(power: Samples) -> Samples:
    """A running median along time, which a click is too short to move."""
    around = np.arange(len(power))[:, None] + np.arange(-CLICK, CLICK + 1)
    return np.sort(power[around.clip(0, len(power) - 1)], axis=1)[:, CLICK]


def _sound_frames(power: Samples, peak: float) -> list[NDArray[np.bool_]]:
    """Which frames hold clear sound, and which at least faint sound."""
    smooth = power.copy()
    smooth[1:-1] = (power[:-2] + 2 * power[1:-1] + power[2:]) / 4
    room = _room(smooth[power.sum(axis=1) >= peak / _ratio(SILENCE_DB)])
    band_peaks = np.sort(power, axis=0)[-CLICK - 1]
    steady = np.minimum(smooth, 2 * power)  # smoothing must not widen a click

    def exceeds(threshold: Threshold) -> NDArray[np.bool_]:
        ratios = _ratios(threshold)[:, : len(room)]
        least = np.max([room * ratios[0], band_peaks / ratios[1], peak / ratios[2]], axis=0)
        return np.asarray((steady > least).any(axis=1))

    return [exceeds(CLEAR), exceeds(FAINT)]


@cache
def _ratios(threshold: Threshold) -> NDArray[np.float64]:
    return 10 ** (np.array(astuple(threshold)) / 10)


def _room(power: Samples) -> Samples:
    """The room's power in each band: zero for a take that holds too little of it to tell."""
    floor = np.sort(power, axis=0)[len(power) // 6]
    quiet = power[(power <= floor * _ratio(ROOM_DB)).all(axis=1)]
    return quiet.mean(axis=0) if len(quiet) >= LEAST_ROOM else np.zeros_like(floor)


def _with_fades(word: Run, faint: NDArray[np.bool_]) -> Run:
    start, stop = word.start, word.stop
    while start > max(word.start - FADE_IN, 0) and faint[start - 1]:
        start -= 1
    while stop < min(word.stop + FADE_OUT, len(faint)) and faint[stop]:
        stop += 1
    return Run(start, stop)


def _runs(flags: NDArray[np.bool_]) -> list[Run]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return [Run(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)]


def _is_voiced(sound: Samples, rate: int, frame: int) -> bool:
    """Whether the 60 ms around a frame repeat at a pitch of 60 to 500 Hz, as no breath does."""
    hop = rate // FRAMES_PER_SECOND
    piece = np.diff(sound[max(frame - 2, 0) * hop : (frame + 4) * hop])
    correlation = np.fft.irfft(np.abs(np.fft.rfft(piece, 12 * hop)) ** 1.5)
    return bool(correlation[rate // 500 : rate // 60].max() > 0.25 * correlation[0])


def _grow(runs: list[Run], loudness: Samples, sound: Samples, rate: int) -> Run:
    """The strongest run with the syllables around it, and then their consonants."""
    strongest = max(runs, key=lambda run: np.sqrt(loudness[run.start : run.stop]).sum())
    peak = loudness[strongest.start : strongest.stop].max()
    strong = loudness >= peak / _ratio(SYLLABLE_DB)

    def is_syllable(run: Run) -> bool:
        loudest = run.start + int(loudness[run.start : run.stop].argmax())
        return len(run) > 2 * CLICK and bool(strong[loudest]) and _is_voiced(sound, rate, loudest)

    before, after = runs[: runs.index(strongest)], runs[runs.index(strongest) + 1 :]
    start, stop = strongest.start, strongest.stop
    for run in reversed(before):
        if start - run.stop <= PAUSE and is_syllable(run):
            start = run.start
    for run in after:
        if run.start - stop <= PAUSE and is_syllable(run):
            stop = run.stop

    syllables = start + np.flatnonzero(strong[start:stop])
    for run in reversed(before):
        gap = CLOSURE_BEFORE if len(run) > CLICK else 2
        if 0 <= start - run.stop <= gap:
            start = run.start
    for run in after:
        if 0 <= run.start - stop <= CLOSURE_AFTER and len(run) > 1:
            stop = run.stop
    return Run(
        max(start, int(syllables[0]) - CONSONANTS),
        min(stop, int(syllables[-1]) + 1 + CONSONANTS),
    )
