"""Teaching the encoder to tell this vocabulary's sounds apart, in these voices and in noise."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sayso.runtime.stages import Columns

from ..arrays import Floats, Indices, quantised, unit_rows
from ..frontend import pretrained
from ..frontend.encoder import OUTPUT_STEPS, Encoder, Weights, run
from ..frontend.systems import Projection
from .batches import NOISE, OTHER, SPEECH, Material, Minibatch, Minibatches
from .optimiser import Adam, Optimiser, schedule

RATE_BY_WIDTH = 0.9  # the learning rate times the encoder's width
USUAL_WIDTH = 80
# Each step towards a few voices is a step away from all the others.
CREW_RATE, CREW_STEPS, CREW_DISTILLATION_WEIGHT = 0.004, 0.5, 8.0
WARM_UP = 10
MINIBATCHES_A_STEP = 2  # each in a thread of its own
STEPS_AT_ONCE = 4  # whose minibatches are made together
SHARPNESS = 15.0
MARGIN = 0.17  # by which a frame's own state should lead
FRAME_WEIGHTS = {NOISE: 0.3, OTHER: 0.9, SPEECH: 0.5}  # a state's frame has 1


class Classes(NamedTuple):
    """The feature vectors that frames are sorted among."""

    states: Columns
    speech_fillers: Columns
    noise_fillers: Columns


@dataclass(frozen=True)
class Student:
    """Sorts frames by their correlation with the classes, as the decoder will."""

    encoder: Encoder
    matrix: Floats  # the projection's part that takes the encoder's output
    classes: Floats  # of unit length, in the order of `Classes`
    speech_fillers: slice
    distillation_weight: float  # without it, takes are learned by heart

    def gradients(self, batch: Minibatch) -> tuple[Weights, Floats]:
        """By the weights and by the classes, of cross-entropy less correlation with the targets."""
        forward = run(self.encoder, batch.normalised)
        projected = forward.output.values[:, batch.outputs].T @ self.matrix.T + batch.offsets
        lengths = np.linalg.norm(projected, axis=1, keepdims=True)
        features = projected / lengths
        weights = np.ones((len(features), 1), np.float32)
        for label, weight in FRAME_WEIGHTS.items():
            weights[batch.labels == label] = weight
        weights *= SHARPNESS / weights.sum()
        errors = self._errors(features, batch.labels)
        by_features = errors @ self.classes * weights
        by_features -= self.distillation_weight / len(features) * batch.targets
        by_output = np.zeros_like(forward.output.values)
        by_output[:, batch.outputs] = self.matrix.T @ (_tangent(by_features, features) / lengths).T
        return forward.gradient(by_output), _tangent(errors.T @ (features * weights), self.classes)

    def _errors(self, features: Floats, labels: Indices) -> Floats:
        """Each class's probability less the one it should have, by frame."""
        own = (np.flatnonzero(labels >= 0), labels[labels >= 0])
        errors = features @ (SHARPNESS * self.classes.T)
        errors[own] -= SHARPNESS * MARGIN
        np.exp(errors, out=errors)
        errors *= 1 / errors.sum(1, keepdims=True)
        errors[own] -= 1
        # For the other labels, any class of a range is right.
        first, first_noise = self.speech_fillers.start, self.speech_fillers.stop
        for label, right in (
            (NOISE, slice(first_noise, None)),
            (OTHER, slice(first, first_noise if first_noise > first else None)),
            (SPEECH, slice(first_noise)),
        ):
            chances = errors[labels == label, right]
            errors[labels == label, right] = chances - chances / chances.sum(1, keepdims=True)
        return errors


def steps_for(effort: int, word_count: int) -> int:
    """Words have many sounds in common, and even one must be told from noise and other speech."""
    return round(effort * math.sqrt(word_count + 5))


def finetune(
    projection: Projection,
    classes: Classes,
    material: Material,
    steps: int,
    distillation_weight: float,
) -> tuple[Projection, Classes]:
    """The projection with an encoder of its own, and the classes as they moved with it."""
    encoder = deepcopy(pretrained.encoder(projection.system.name))
    # A wider encoder would sooner learn the takes by heart.
    peak_rate, steps = RATE_BY_WIDTH / encoder.width, math.ceil(steps * USUAL_WIDTH / encoder.width)
    if material.several_people:
        peak_rate, steps = CREW_RATE, math.ceil(CREW_STEPS * steps)
        distillation_weight = max(distillation_weight, CREW_DISTILLATION_WEIGHT)
    ends = np.cumsum([len(part) for part in classes])
    student = Student(
        encoder,
        (OUTPUT_STEPS * projection.matrix[:, : encoder.width]).astype(np.float32),
        unit_rows(np.concatenate(classes)),
        slice(ends[0], ends[1]),
        distillation_weight,
    )
    optimiser, class_optimiser = Optimiser(encoder.weights), Adam(student.classes)
    with ThreadPoolExecutor(MINIBATCHES_A_STEP + 1) as pool:
        batches = _by_step(Minibatches(material, projection), pool)
        for step, together in zip(range(steps), batches, strict=False):
            by_weights, by_classes = zip(*pool.map(student.gradients, together), strict=True)
            rate = peak_rate * schedule(step, steps, WARM_UP)
            optimiser.step(
                Weights(*(np.add.reduce(part) for part in zip(*by_weights, strict=True))), rate
            )
            class_optimiser.step(np.add.reduce(by_classes), rate)
            student.classes[:] = unit_rows(student.classes)
    system = replace(projection.system, adapted=encoder.table())
    moved = Classes(*np.split(quantised(student.classes), ends[:2]))
    return replace(projection, system=system), moved


def _by_step(minibatches: Minibatches, pool: Executor) -> Iterator[list[Minibatch]]:
    """The next few steps' minibatches are made while these are learned."""
    count, number = STEPS_AT_ONCE * MINIBATCHES_A_STEP, 0
    coming = pool.submit(minibatches.make, number, count)
    while True:
        number += 1
        made, coming = coming.result(), pool.submit(minibatches.make, number, count)
        yield from (made[step::STEPS_AT_ONCE] for step in range(STEPS_AT_ONCE))


def _tangent(gradients: Floats, units: Floats) -> Floats:
    """What is left of each gradient when its row must keep its length."""
    return np.asarray(gradients - units * np.vecdot(gradients, units)[:, None])
