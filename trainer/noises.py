"""The noises that copies are heard in."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from sayso.runtime.samples import Samples
from sayso.runtime.stages import FRAMES_PER_SECOND, Portrait

from . import acoustics
from .acoustics import DB, Power
from .filterbank import Filterbank
from .machines import machine_noises
from .spoken import Spoken

NOISE_FRAMES = 120
FEWEST_STRETCHES = 8
STEADY = 30  # of loud to quiet power, within a stretch of noise


def gather_noises(
    rng: Generator, spoken: Spoken, own: Sequence[Samples], background: Sequence[Samples]
) -> list[Power]:
    """Pools of noise, equally likely: machines, babble, and the user's own, which counts threefold.

    Only the steady parts of a background count: its talk is to be refused, not heard through.
    """
    filterbank = spoken.filterbank
    machines = machine_noises(rng, 48, NOISE_FRAMES, filterbank)
    pools = [machines[:24], machines[24:], _babble(rng, spoken, 48)]
    stretches = [_stretches(rng, own, filterbank)] if own else []
    if background:
        heard = _stretches(rng, background, filterbank)
        low, high = np.quantile(acoustics.loudness(heard, filterbank), [0.1, 0.9], axis=1)
        stretches.append(heard[high < STEADY * low])
    if sum(map(len, stretches)) >= FEWEST_STRETCHES:
        pools += 3 * [np.concatenate(stretches)]
    return pools


def draw_noise(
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


def under_noise(
    rng: Generator, portrait: Portrait, noises: list[Power], filterbank: Filterbank
) -> Portrait:
    """A long recording, with another noise some 12 dB below it every few seconds."""
    padded = np.pad(portrait, ((0, -len(portrait) % NOISE_FRAMES), (0, 0)), "edge")
    power = np.exp2(acoustics.spectra_of(padded, filterbank)).reshape(
        -1, NOISE_FRAMES, len(filterbank.centres)
    )
    level = acoustics.loudness(power, filterbank).mean(1)[:, None, None] * np.exp2(-12 * DB)
    noise = draw_noise(rng, noises, power.shape[:2], filterbank) * level
    return acoustics.portrait_of(np.concatenate(acoustics.mix(rng, power, noise, filterbank)))


def _stretches(rng: Generator, sounds: Sequence[Samples], filterbank: Filterbank) -> Power:
    hop = filterbank.rate // FRAMES_PER_SECOND
    whole_hops = (np.resize(sound, max(len(sound), hop)) for sound in sounds)
    portrait = np.concatenate([filterbank.portrait(sound) for sound in whole_hops])
    rows = rng.integers(len(portrait), size=(96, 1)) + np.arange(NOISE_FRAMES)
    return np.exp2(acoustics.spectra_of(portrait[rows % len(portrait)], filterbank))


def _babble(rng: Generator, spoken: Spoken, count: int) -> Power:
    """Six voices at once, made of the takes played backwards by other throats."""
    voices = 6 * count
    backwards = rng.integers(len(spoken.spectra), size=(voices, 1)) - np.arange(NOISE_FRAMES)
    spectra = spoken.spectra[backwards % len(spoken.spectra)]
    tracts = np.exp(rng.normal(0, 0.15, voices))
    spectra = acoustics.shift_formants(spectra, spoken.filterbank.centres, tracts, np.ones(voices))
    return np.asarray(np.exp2(spectra).reshape(count, 6, NOISE_FRAMES, -1).sum(1))
