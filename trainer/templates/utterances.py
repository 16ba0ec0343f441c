"""Phrases and noisy takes: finding their words by the templates, and making examples of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sayso.runtime.samples import Samples
from sayso.runtime.stages import FRAMES_PER_SECOND, Portrait, bounds_of

from ..arrays import SEED, Indices
from ..augment.effects import FOR_ADAPTATION, FOR_TEMPLATES, Augmentation
from ..augment.examples import Examples, joined, make_examples
from ..augment.noises import Noises
from ..augment.sources import MARGIN, source_spectra
from ..frontend.filterbank import Filterbank
from ..frontend.systems import Projection
from ..takes.checks import Judgement
from ..takes.take import Phrase, Take
from .segmentation import Aligner, Segmentation, worst_stretch

NOT_FOUND, MISFIT = "word not found", "does not fit its name"
BEFORE, AFTER = 25, 15  # frames of a recording that are kept around its words
RUN_OUT = 6  # frames of silence after a recording, for the features' lag
ECHO = 10  # frames after a word that are not yet noise alone
CENTRE = 0.2  # of a frame, within its hop
MAX_EXAMPLES, MAX_FRAMES = 16, 100_000  # of a clean utterance, and of all of them
# In the aligner's scores.
MIN_SCORE = -0.5  # less the deficit
MAX_DEFICIT = 3.0


class Utterance(NamedTuple):
    """A recording, cut to its words and a little around them. Its take's span is of the words."""

    take: Take
    words: tuple[int, ...]
    places: Indices  # by frame: which of `words`, or -1
    states: Indices  # by frame, or -1


class Located(NamedTuple):
    utterances: list[Utterance]
    left_out: list[Judgement]


def locate(
    takes: Sequence[Take],
    numbers: Mapping[str, int],
    aligner: Aligner,
    projection: Projection,
    rate: int,
) -> Located:
    """`aligner` is in the features of `projection`, and knows the words by their `numbers`.

    It learns from the recordings that fit, and then hears all of them again.
    """
    system, heard = projection.system, []
    for take in takes:
        texts = take.words if isinstance(take, Phrase) else [take.word]
        portrait = _portrait(take, system.filterbank(rate))
        features = projection.features(system.observe(portrait, bounds_of([len(portrait)]), rate))
        heard.append((take, tuple(numbers[text] for text in texts), features[:-RUN_OUT]))
    aligner = aligner.learning_from(
        (features, found.states)
        for take, words, features in heard
        if (found := aligner.segment(features, words)) and _holds_its_words(take, found)
    )
    located = Located([], [])
    for take, words, features in heard:
        if (found := aligner.segment(features, words)) and _holds_its_words(take, found):
            located.utterances.append(_cut(take, words, found, rate // FRAMES_PER_SECOND))
        else:
            located.left_out.append(_left_out(take))
    return located


def surroundings(utterances: Sequence[Utterance], rate: int) -> list[Samples]:
    """The noise before and after the words."""
    hop = rate // FRAMES_PER_SECOND
    takes = (utterance.take for utterance in utterances)
    return [
        np.r_[
            take.samples[: max(take.span[0] - MARGIN * hop, 0)],
            take.samples[take.span[1] + ECHO * hop :],
        ]
        for take in takes
    ]


@dataclass(frozen=True)
class Labelled:
    """Examples of utterances. The labels are by frame, and -1 outside the words."""

    examples: Examples
    states: Indices
    pieces: Indices  # the utterances' words, numbered straight through


class UtteranceExamples:
    """A clean utterance is augmented whole, so that its words keep their real neighbours. A noisy
    one is only ever used as it is."""

    def __init__(self, utterances: Sequence[Utterance], noises: Noises, augments: bool) -> None:
        self._utterances, self._noises = utterances, noises
        takes, filterbank = [each.take for each in utterances], noises.filterbank
        hop = filterbank.rate // FRAMES_PER_SECOND
        self.piece_words = np.concatenate([each.words for each in utterances])
        self._as_is = np.array([take.unsure or not augments for take in takes])
        self._spans = np.array([take.span for take in takes]) / hop
        self._portraits = [_portrait(take, filterbank) for take in takes]
        self._bounds = bounds_of([len(each.states) for each in utterances])
        self._states = np.concatenate([each.states for each in utterances])
        places = np.concatenate([each.places for each in utterances])
        firsts = bounds_of([len(each.words) for each in utterances])[:-1]
        self._pieces = np.where(places < 0, -1, places + np.repeat(firsts, np.diff(self._bounds)))
        sources = source_spectra(takes, np.arange(len(takes)), filterbank)
        self._sources = replace(sources, may_pause=np.zeros(len(takes), np.bool_))
        self.piece_frames = np.bincount(self._pieces[self._pieces >= 0])

    def __len__(self) -> int:
        return len(self._utterances)

    def some(self, rng: Generator, frames: float) -> tuple[Examples, Indices]:
        """About so many frames for the adaptation, and their states."""
        count = max(round(frames / np.diff(self._bounds).mean()), 1)
        drawn = self._draw(rng, rng.integers(len(self), size=count), FOR_ADAPTATION)
        return drawn.examples, drawn.states

    def every(self) -> Labelled:
        """Examples of all the utterances, for templates."""
        repeats = np.where(self._as_is, 1, np.clip(MAX_FRAMES // self._bounds[-1], 1, MAX_EXAMPLES))
        chosen = np.repeat(np.arange(len(repeats)), repeats)
        return self._draw(np.random.default_rng(SEED), chosen, FOR_TEMPLATES)

    def _draw(self, rng: Generator, chosen: Indices, augmentation: Augmentation) -> Labelled:
        """An example of each utterance listed."""
        parts = [self._as_recorded(number) for number in chosen[self._as_is[chosen]]]
        if len(clean := chosen[~self._as_is[chosen]]):
            sources, noises = self._sources, self._noises
            parts.append(
                make_examples(rng, sources, noises, clean, 0, augmentation, with_clean=True)
            )
        return self._labelled(joined(parts))

    def _labelled(self, examples: Examples) -> Labelled:
        numbers = examples.takes[examples.frame_examples()]
        start, end = self._spans[numbers].T
        frames = np.rint(start + examples.progress * (end - start) - CENTRE).astype(np.intp)
        frames += self._bounds[numbers]
        outside = (frames < self._bounds[numbers]) | (frames >= self._bounds[numbers + 1])
        outside |= examples.noise_only
        states, pieces = (
            np.where(outside, -1, labels.take(frames, mode="clip"))
            for labels in (self._states, self._pieces)
        )
        return Labelled(examples, states, pieces)

    def _as_recorded(self, number: int) -> Examples:
        portrait, (start, end) = self._portraits[number], self._spans[number]
        frames = np.arange(len(portrait)) + CENTRE
        noise_only = (frames < start - MARGIN - 1) | (frames > end + ECHO)
        return Examples(
            portrait,
            portrait,
            bounds_of([len(portrait)]),
            np.array([number]),
            ((frames - start) / (end - start)).astype(np.float32),
            noise_only & (frames < len(portrait) - RUN_OUT),
            np.zeros(len(portrait), np.bool_),
            np.array([self._utterances[number].take.snr]),
        )


def _portrait(take: Take, filterbank: Filterbank) -> Portrait:
    samples = np.pad(take.samples, (0, RUN_OUT * filterbank.rate // FRAMES_PER_SECOND))
    return filterbank.portrait(samples * (0.25 / np.abs(samples).max()))


def _holds_its_words(take: Take, found: Segmentation) -> bool:
    """Around the words of a noisy recording, others may be talking."""
    spoken = np.flatnonzero(found.places >= 0)
    judged = slice(spoken[0], spoken[-1] + 1) if take.unsure else slice(None)
    deficit = worst_stretch(found.deficits[judged])
    return bool(deficit < MAX_DEFICIT and found.scores.sum() - deficit > MIN_SCORE)


def _cut(take: Take, words: tuple[int, ...], found: Segmentation, hop: int) -> Utterance:
    spoken = np.flatnonzero(found.places >= 0)
    start, end = int(spoken[0]), int(spoken[-1]) + 1
    kept = slice(max(start - BEFORE, 0), end + AFTER)
    samples = take.samples[kept.start * hop : kept.stop * hop]
    span = (start - kept.start) * hop, (end - kept.start) * hop
    return Utterance(
        replace(take, samples=samples, span=span), words, found.places[kept], found.states[kept]
    )


def _left_out(take: Take) -> Judgement:
    if isinstance(take, Phrase):
        advice = f'Check that it says "{take.word}" and nothing else.'
        return Judgement(take.name, take.word, MISFIT, advice, stray=True)
    advice = f'Check that "{take.word}" can be heard in it, or record it again.'
    return Judgement(take.name, take.word, NOT_FOUND, advice, stray=True)
