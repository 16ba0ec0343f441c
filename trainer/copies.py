"""Copies of the takes in other noise, rooms, microphones and states of voice."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter

from sayso.runtime import stages
from sayso.runtime.samples import Samples
from sayso.runtime.stages import FRAMES_PER_SECOND, Bounds, Portrait

from . import acoustics
from .acoustics import DB, Power, Reals, Spectra
from .filterbank import Filterbank
from .machines import machine_noises
from .takes import Take

LEAD_IN, LEAD_OUT = 14, 9  # frames around the word
MARGIN = 2  # frames of the take kept beyond the word's ends
NOISE_FRAMES = 120
LEAST_ROOM = 6  # frames
ROOM_MARGIN, ROOM_LEFT = 2.5, 0.02
STEADY = 30  # of loud to quiet power, within a stretch of noise
NARROW, TELEPHONE_HZ = 0.05, 3880
LOWEST_SNR = -3.0
TRACT_SPREAD = 0.02
RIPPLE = 1.5
HASTE = 0.6  # the most that a word shortens in a phrase, as a logarithm


@dataclass(frozen=True)
class Spoken:
    """The takes' spectra, end to end. Spans are in fractional frames."""

    spectra: Spectra
    starts: Reals
    ends: Reals
    words: NDArray[np.intp]
    filterbank: Filterbank

    @property
    def frames(self) -> Reals:
        return self.ends - self.starts


@dataclass(frozen=True)
class Copies:
    portrait: Portrait
    bounds: Bounds
    takes: NDArray[np.intp]  # each copy's original
    progress: NDArray[np.float32]  # of each frame through its word, 0 to 1; beyond that, around it
    quiet: NDArray[np.bool_]  # frames of nothing but noise
    snrs: Reals

    def frame_copies(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self.takes)), np.diff(self.bounds))


def portray(takes: Sequence[Take], words: NDArray[np.intp], filterbank: Filterbank) -> Spoken:
    hop = filterbank.rate // FRAMES_PER_SECOND
    pieces, starts = [], []
    for take in takes:
        start, end = take.span
        margin = (MARGIN + 2) * hop
        padded = np.pad(take.samples, margin, "edge")[start : end + 2 * margin]
        # One level for all, so that words can be each other's neighbours and babble.
        gain = 0.25 / np.abs(padded).max()
        spectra = acoustics.spectra_of(filterbank.portrait(padded * gain), filterbank)
        room = np.r_[take.samples[: max(start - margin, 0)], take.samples[end + margin :]]
        pieces.append(_without_room(spectra, room * gain, filterbank))
        starts.append(MARGIN + 2 - 0.2)
    first = stages.bounds_of([len(piece) for piece in pieces])[:-1] + np.array(starts)
    lengths = np.array([(take.span[1] - take.span[0]) / hop for take in takes])
    return Spoken(np.concatenate(pieces), first, first + lengths, words, filterbank)


def _without_room(spectra: Spectra, room: Samples, filterbank: Filterbank) -> Spectra:
    """Takes out the noise that a take was recorded in, lest it become part of the word."""
    heard = acoustics.spectra_of(filterbank.portrait(room), filterbank)
    if len(heard) < LEAST_ROOM:
        return spectra
    noise = np.exp2(np.median(heard, axis=0))
    steady = uniform_filter(np.exp2(spectra), (3, 1))
    kept = np.maximum(1 - ROOM_MARGIN * noise / steady, ROOM_LEFT)
    return np.asarray(np.maximum(spectra + np.log2(kept), 0), np.float32)


def gather_noises(
    rng: Generator, spoken: Spoken, own: Sequence[Samples], background: Sequence[Samples]
) -> list[Power]:
    """Pools of noise, equally likely: machines, babble, and the user's own, which counts threefold.

    Only the steady parts of a background count: its talk is to be refused, not heard through.
    """
    filterbank = spoken.filterbank
    machines = machine_noises(rng, 48, NOISE_FRAMES, filterbank)
    pools = [machines[:24], machines[24:], _babble(rng, spoken, 48)]
    stretches = _stretches(rng, background, filterbank)
    low, high = (
        np.quantile(acoustics.loudness(stretches, filterbank), [0.1, 0.9], axis=1)
        if len(stretches)
        else np.empty((2, 0))
    )
    users = np.concatenate([_stretches(rng, own, filterbank), stretches[high < STEADY * low]])
    return pools + [users] * min(3, -(-len(users) // 16))


def _stretches(rng: Generator, sounds: Sequence[Samples], filterbank: Filterbank) -> Power:
    portrait = np.concatenate(
        [filterbank.portrait(sound) for sound in [np.zeros(0, np.float32), *sounds]]
    )
    count = 96 if len(portrait) else 0
    rows = rng.integers(len(portrait) + 1, size=(count, 1)) + np.arange(NOISE_FRAMES)
    return np.exp2(acoustics.spectra_of(portrait[rows % max(len(portrait), 1)], filterbank))


def under_noise(
    rng: Generator, portrait: Portrait, noises: list[Power], filterbank: Filterbank
) -> Portrait:
    """A long recording, with another noise some 12 dB below it every few seconds."""
    padded = np.pad(portrait, ((0, -len(portrait) % NOISE_FRAMES), (0, 0)), "edge")
    power = np.exp2(acoustics.spectra_of(padded, filterbank)).reshape(
        -1, NOISE_FRAMES, len(filterbank.centres)
    )
    level = acoustics.loudness(power, filterbank).mean(1)[:, None, None] * np.exp2(-12 * DB)
    noise = _noise(rng, noises, power.shape[:2], filterbank) * level
    return acoustics.portrait_of(np.concatenate(acoustics.mix(rng, power, noise, filterbank)))


def make_copies(
    rng: Generator, spoken: Spoken, noises: list[Power], takes: NDArray[np.intp], connected: float
) -> Copies:
    """A copy of each take listed. `connected` is the share said in the middle of a phrase."""
    count, filterbank, centres = len(takes), spoken.filterbank, spoken.filterbank.centres
    in_phrase = rng.random(count) < connected
    effort = np.where(
        rng.random(count) < 0.35, rng.uniform(0.2, 1.2, count), rng.normal(0, 0.2, count)
    )
    stretch = np.exp(
        rng.normal(0, 0.1, count) + 0.1 * effort - rng.uniform(0, HASTE, count) * in_phrase
    )
    lead_in = np.where(rng.random(count) < 0.1, 0, LEAD_IN)
    progress, lengths = _timing(rng, spoken.frames[takes] * stretch, lead_in)
    voice = _voice(spoken, takes, progress)
    neighbours = np.zeros(progress.shape, np.bool_)
    if in_phrase.any():
        neighbours[in_phrase] = _add_neighbours(rng, spoken, voice, takes, progress, in_phrase)

    tract = np.exp(rng.normal(0, TRACT_SPREAD, count))
    voice = acoustics.shift_formants(voice, centres, tract, 1 + 0.1 * effort)
    voice += acoustics.effort_tilt(centres, effort) + acoustics.colours(rng, count, centres, RIPPLE)
    voice += _wobble(rng, progress.shape)
    power = np.exp2(voice)
    acoustics.reverberate(rng, power, 0.15)

    inside = (progress >= 0) & (progress < 1)
    level = (acoustics.loudness(power, filterbank) * inside).sum(1) / inside.sum(1)
    snrs = np.where(
        rng.random(count) < 0.65, rng.uniform(LOWEST_SNR, 12, count), rng.uniform(12, 45, count)
    )
    noise = _noise(rng, noises, progress.shape, filterbank)
    noise *= (level * np.exp2(-DB * snrs))[:, None, None].astype(np.float32)
    heard = acoustics.mix(rng, power, noise, filterbank)
    heard *= acoustics.band_limits(rng, count, centres, 0.08)
    heard[rng.random(count) < NARROW] *= centres < TELEPHONE_HZ
    quiet = (np.abs(progress - 0.5) - 0.5) * spoken.frames[takes, None] > MARGIN + 1
    kept = np.arange(progress.shape[1]) < lengths[:, None]
    portrait = acoustics.portrait_of(heard[kept])
    return Copies(
        portrait,
        stages.bounds_of(lengths),
        takes,
        progress[kept],
        (quiet & ~neighbours)[kept],
        snrs,
    )


def plain_copies(spoken: Spoken, takes: NDArray[np.intp]) -> Copies:
    """The takes as they were recorded, between silences."""
    frames = spoken.frames[takes, None]
    lengths = np.ceil(frames[:, 0]).astype(np.int64) + LEAD_IN + LEAD_OUT
    progress = ((np.arange(lengths.max()) - LEAD_IN + 0.2) / frames).astype(np.float32)
    kept = np.arange(lengths.max()) < lengths[:, None]
    power = np.exp2(_voice(spoken, takes, progress))
    power += power.max(1, keepdims=True) * np.float32(1e-4)
    quiet = (np.abs(progress - 0.5) - 0.5) * frames > MARGIN + 1
    portrait, snrs = acoustics.portrait_of(power[kept]), np.full(len(takes), 40.0)
    return Copies(portrait, stages.bounds_of(lengths), takes, progress[kept], quiet[kept], snrs)


def joined(parts: Sequence[Copies]) -> Copies:
    bounds = stages.bounds_of(np.concatenate([np.diff(part.bounds) for part in parts]))
    fields = ("portrait", "takes", "progress", "quiet", "snrs")
    arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in fields}
    return Copies(bounds=bounds, **arrays)


def _timing(
    rng: Generator, frames: Reals, lead_in: NDArray[np.int64]
) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """Each frame's progress through the word, at an uneven pace, and each copy's length."""
    lengths = np.ceil(frames).astype(np.int64) + lead_in + LEAD_OUT
    even = (np.arange(lengths.max()) - lead_in[:, None] + rng.random((len(frames), 1))) / frames[
        :, None
    ]
    waves = rng.uniform(-0.25, 0.25, (2, len(frames), 1))
    turn = np.pi * np.clip(even, 0, 1)
    uneven = (
        even + waves[0] * np.sin(2 * turn) / (2 * np.pi) + waves[1] * np.sin(3 * turn) / (3 * np.pi)
    )
    return uneven.astype(np.float32), lengths


def _voice(spoken: Spoken, takes: NDArray[np.intp], progress: Reals) -> Spectra:
    """The words alone, fading to nothing just beyond their ends."""
    starts, ends = spoken.starts[takes, None], spoken.ends[takes, None]
    positions = starts + progress * (ends - starts)
    within = np.clip(positions, starts - MARGIN, ends + MARGIN - 1)
    fade = np.abs(positions - within).astype(np.float32) * (15 * DB)
    return np.maximum(acoustics.frames_at(spoken.spectra, within) - fade[..., None], 0)


def _add_neighbours(
    rng: Generator,
    spoken: Spoken,
    voice: Spectra,
    takes: NDArray[np.intp],
    progress: Reals,
    chosen: NDArray[np.bool_],
) -> NDArray[np.bool_]:
    """Runs other words into the chosen copies from both sides, and says where they sound."""
    frames = spoken.frames[takes[chosen], None]
    sounding = np.zeros(progress[chosen].shape, np.bool_)
    for side in (-1, 1):
        others = rng.integers(len(spoken.words), size=len(frames))
        gap = np.where(rng.random(frames.shape) < 0.75, rng.uniform(-3, 4, frames.shape), 99)
        edge = (side + 1) / 2
        theirs = (
            1
            - edge
            + ((progress[chosen] - edge) * frames - side * gap) / spoken.frames[others, None]
        )
        voice[chosen] = np.maximum(voice[chosen], _voice(spoken, others, theirs))
        sounding |= np.abs(theirs - 0.5) < 0.6
    return sounding


def _wobble(rng: Generator, shape: tuple[int, ...]) -> Spectra:
    """Syllables are not stressed alike twice."""
    speeds, phases = rng.uniform(0.1, 0.5, (shape[0], 1)), rng.uniform(0, 7, (shape[0], 1))
    wobble_db = rng.uniform(0, 4, (shape[0], 1)) * np.sin(speeds * np.arange(shape[1]) + phases)
    return np.asarray(wobble_db[..., None] * DB, np.float32)


def _noise(
    rng: Generator, pools: list[Power], shape: tuple[int, ...], filterbank: Filterbank
) -> Power:
    """Stretches of the pools, recoloured, at unit loudness."""
    count, frames = shape
    noise = np.empty((count, frames, len(filterbank.centres)), np.float32)
    kinds = rng.integers(len(pools), size=count)
    for kind, pool in enumerate(pools):
        wanted = (int((kinds == kind).sum()), 1)
        rows = (rng.integers(NOISE_FRAMES, size=wanted) + np.arange(frames)) % NOISE_FRAMES
        noise[kinds == kind] = pool[rng.integers(len(pool), size=wanted), rows]
    noise *= np.exp2(acoustics.colours(rng, count, filterbank.centres, 3))
    return np.asarray(noise / acoustics.loudness(noise, filterbank).mean(1)[:, None, None])


def _babble(rng: Generator, spoken: Spoken, count: int) -> Power:
    """Six voices at once, made of the takes played backwards by other throats."""
    voices = 6 * count
    backwards = rng.integers(len(spoken.spectra), size=(voices, 1)) - np.arange(NOISE_FRAMES)
    spectra = spoken.spectra[backwards % len(spoken.spectra)]
    tracts = np.exp(rng.normal(0, 0.15, voices))
    spectra = acoustics.shift_formants(spectra, spoken.filterbank.centres, tracts, np.ones(voices))
    return np.asarray(np.exp2(spectra).reshape(count, 6, NOISE_FRAMES, -1).sum(1))
