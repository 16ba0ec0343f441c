"""What the encoder hears as it adapts: new examples of the takes, and speech that is no command."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sayso.runtime import stages
from sayso.runtime.stages import Columns

from ..arrays import SEED, Floats, Indices, clips_of, unit_rows
from ..augment import negatives
from ..augment.effects import FOR_ADAPTATION, FOR_CREWS
from ..augment.examples import LEAD_IN, LEAD_OUT, Examples, joined, make_examples
from ..augment.noises import Noises
from ..augment.sources import SourceSpectra
from ..frontend import pretrained
from ..frontend.systems import Observed, Projection

# Labels besides the states. OTHER is speech that is no command; SPEECH may be either.
UNKNOWN, NOISE, OTHER, SPEECH, HESITATION = -1, -2, -3, -4, -5
FRAMES = 1500  # of a minibatch, roughly
BACKWARDS, NONSENSE, HESITATIONS = 0.1, 0.09, 0.05  # shares of the examples
TIED_THINNING = 0.7  # a state of n commands is scored n to this power less often
SETTLING = 6  # frames at a minibatch's start that have too little behind them


class Supplement(NamedTuple):
    """Examples that come from no clean take."""

    share: float  # of the frames that the takes would have
    draw: Callable[[Generator, float], tuple[Examples, Indices]]  # so many frames, with states


@dataclass(frozen=True)
class Material:
    """What minibatches are made from."""

    sources: SourceSpectra
    noises: Noises
    states_of: Callable[[Examples], Indices]  # each frame's state, or -1
    uses: Indices  # by state: how many commands have it
    connected: float  # the share of examples said in the middle of a phrase
    several_people: bool = False
    supplement: Supplement | None = None


@dataclass(frozen=True)
class Minibatch:
    """A stream of examples. All but `normalised` are by scored frame."""

    normalised: Columns
    outputs: Indices  # the frames in which the encoder describes them
    labels: Indices
    offsets: Floats  # their projections, less the encoder's part
    targets: Floats  # for distillation: the pretrained encoder's features of the clean reference


class Minibatches:
    def __init__(self, material: Material, projection: Projection) -> None:
        self._material, self._projection = material, projection
        rng = np.random.default_rng(SEED)
        # A crew's model must not learn that what is unlike the takes is no command.
        crew = material.several_people
        self._augmentation = FOR_CREWS if crew else FOR_ADAPTATION
        self._negatives = [
            (negatives.nonsense(rng, material.sources), NONSENSE, SPEECH if crew else OTHER),
            (negatives.hesitations(rng, material.sources), HESITATIONS, HESITATION),
        ]
        if not crew:
            self._negatives.append((negatives.backwards(material.sources), BACKWARDS, OTHER))
        matrix = projection.matrix.T.astype(np.float32)
        self._past_encoder = matrix[pretrained.encoder(projection.system.name).width :]
        self._centre = projection.centre.astype(np.float32) @ matrix
        self._examples_each = FRAMES / (LEAD_IN + material.sources.frames.mean() + LEAD_OUT)

    def make(self, number: int, count: int) -> list[Minibatch]:
        """The same for the same `number`, in whichever thread."""
        rng, system = np.random.default_rng([SEED, number]), self._projection.system
        examples, labels = self.labelled_examples(rng, count * self._examples_each)
        bounds, rate = examples.bounds, self._material.sources.filterbank.rate
        labels[bounds[1:, None] - 1 - np.arange(system.lag)] = UNKNOWN
        # What many commands share would fill the minibatches, and it tells none of them apart.
        odds = np.where(labels < 0, 1, self._material.uses[labels.clip(0)] ** -TIED_THINNING)
        labels[rng.random(len(labels)) > odds] = UNKNOWN
        heard = Observed(stages.normalise(examples.portrait, bounds), None, bounds)
        targets = self._projection.features(system.observe(examples.clean, bounds, rate))
        # A command may follow an "uh", so it counts as noise, and has no target.
        targets[labels == HESITATION] = 0
        labels[labels == HESITATION] = NOISE
        shuffled = clips_of(bounds, rng.permutation(len(examples.takes)))[0]
        minibatches = []
        for frames in np.array_split(shuffled, count):
            # Neighbouring frames teach much the same, so every other one is scored.
            scored = np.arange(SETTLING, len(frames) - system.lag, 2)
            scored = scored[labels[frames[scored]] != UNKNOWN]
            minibatches.append(
                Minibatch(
                    heard.normalised[frames],
                    scored + system.lag,
                    labels[frames[scored]],
                    system.inputs(heard, frames[scored]) @ self._past_encoder - self._centre,
                    unit_rows(targets[frames[scored]].astype(np.float32)),
                )
            )
        return minibatches

    def labelled_examples(self, rng: Generator, count: float) -> tuple[Examples, Indices]:
        supplement = self._material.supplement
        words = count * (1 - sum(share for _, share, _ in self._negatives))
        left = 1 - supplement.share if supplement else 1
        own = self._examples(rng, self._material.sources, words * left)
        parts = [(own, self._material.states_of(own))]
        for sources, share, label in self._negatives:
            made = self._examples(rng, sources, count * share)
            parts.append((made, np.where(np.abs(made.progress - 0.5) < 0.5, label, UNKNOWN)))
        if supplement:
            frames = words * FRAMES / self._examples_each
            parts.append(supplement.draw(rng, supplement.share * frames))
        examples = joined([made for made, _ in parts])
        labels = np.concatenate([labels for _, labels in parts])
        labels[(labels == UNKNOWN) & examples.neighbours] = SPEECH
        labels[examples.noise_only] = NOISE
        return examples, labels

    def _examples(self, rng: Generator, sources: SourceSpectra, count: float) -> Examples:
        # A word with many takes gets no more examples than the others.
        odds = 1 / np.bincount(sources.words)[sources.words]
        takes = rng.choice(len(odds), max(round(count), 1), p=odds / odds.sum())
        noises, connected = self._material.noises, self._material.connected
        return make_examples(
            rng, sources, noises, takes, connected, self._augmentation, with_clean=True
        )
