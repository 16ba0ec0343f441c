"""Trains a case's model, and gathers the evidence for every phrase that it decodes."""

import logging
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

import sayso
from benchmarks.fit.material import Case
from benchmarks.harness.cache import CHECKOUT, cached
from benchmarks.harness.trials import Clip
from benchmarks.systems import driver, presets
from sayso.runtime import parameters, stages
from sayso.runtime.audio import resample, to_int16
from sayso.runtime.sections import sections_of
from sayso.runtime.stages import FRAMES_PER_SECOND, Bounds, Columns, Measures, Records
from sayso.trainer.config import Budget, Config, load_config


def config_for(name: str, spot: tuple[str, ...]) -> Config:
    """The preset in which a set of weights is used, held to its feature system."""
    system, one_pass = name.partition(",")[0], name.endswith(parameters.ONE_PASS)
    preset = load_config("tiny" if one_pass else "large" if "large" in system else "default")
    adapt = 0 if name.endswith(parameters.NOT_ADAPTED) else preset.adapt
    # Few of these vocabularies fit the budget of `tiny`.
    return msgspec.structs.replace(
        preset, features=(system,), adapt=adapt, spot=spot, budget=Budget()
    )


def trained(case: Case, name: str) -> bytes:
    def train() -> bytes:
        logging.getLogger("sayso").setLevel(logging.ERROR)  # doubts about the public takes
        with tempfile.TemporaryDirectory() as folder:
            presets.write_takes(case.enrolment, Path(folder))
            config = config_for(name, case.enrolment.spot)
            paced = msgspec.structs.replace(config, fastest=case.fastest or config.fastest)
            return driver.train(Path(folder), paced)[0]

    # The weights do not change the rest of a model, so a new fit need not train again.
    sources = [*CHECKOUT.glob("trainer/**/*.[pn][yp]*"), *CHECKOUT.glob("configs/*.toml")]
    key = sorted(path for path in sources if "__pycache__" not in path.parts)
    own = [parameters.Parameters(), name, case.enrolment.name, case.fastest]
    return cached("fit", [*key, *own], train)


@dataclass(frozen=True)
class Heard:
    """A case's clips, as far as the decoder."""

    blob: bytes
    features: Columns
    measures: Measures
    bounds: Bounds
    parts: NDArray[np.intp]  # by clip
    twins: NDArray[np.bool_]
    truths: Sequence[tuple[tuple[str, ...], float, float] | None]  # words, start and end


def hear(case: Case, name: str) -> Heard:
    blob = trained(case, name)
    rate, sections = sayso.Model(blob).sample_rate, sections_of(blob)
    lag, plp = np.frombuffer(sections[b"PROJ"], "<u2")[1:3]
    by_part = [part.clips() for part in case.parts]
    clips = [clip for part in by_part for clip in part]
    # As in a flush, silence pushes the last frames through the look-ahead.
    portraits = [
        np.pad(stages.portrait(sections[b"BAND"], _at(clip, rate)), ((0, lag + 1), (0, 0)))
        for clip in clips
    ]
    portrait, bounds = np.concatenate(portraits), stages.bounds_of(list(map(len, portraits)))
    normalised = stages.normalise(portrait, bounds)
    measures = stages.measure(portrait, normalised)
    encoded = stages.encode(sections[b"ENCO"], normalised, bounds) if b"ENCO" in sections else None
    if plp:
        normalised = stages.plp(normalised, int(np.frombuffer(sections[b"BAND"], "<u2", 2)[1]))
    return Heard(
        blob,
        stages.project(sections[b"PROJ"], normalised, encoded, bounds),
        measures,
        bounds,
        np.repeat(np.arange(len(by_part)), list(map(len, by_part))),
        np.array([clip.twin for clip in clips]),
        [next(((s.words, s.start, s.end) for s in clip.truth), None) for clip in clips],
    )


def _at(clip: Clip, rate: int) -> NDArray[np.int16]:
    return clip.samples if clip.rate == rate else to_int16(resample(clip.samples, clip.rate, rate))


@dataclass(frozen=True)
class Phrases:
    """The complete phrases that were decoded."""

    words: Records  # phrase after phrase
    right: NDArray[np.bool_]


def decode(heard: Heard, blob: bytes) -> Phrases:
    model = sayso.Model(blob)
    recognizer = sayso.Recognizer(model)
    words = stages.decode(recognizer.core, heard.features, heard.measures, heard.bounds)
    phrases = np.split(words, np.flatnonzero(words["place"] == 0))[1:]
    phrases = [phrase for phrase in phrases if phrase["completes"][-1]]

    def is_right(phrase: Records) -> bool:
        if (truth := heard.truths[phrase["clip"][0]]) is None:
            return False
        said, start, end = truth
        first, last = phrase["start"][0] / FRAMES_PER_SECOND, phrase["end"][-1] / FRAMES_PER_SECOND
        named = tuple(model.words[number] for number in phrase["word"])
        return bool(said == named and first < end and last > start)

    return Phrases(
        np.concatenate([words[:0], *phrases]),
        np.array([is_right(phrase) for phrase in phrases], np.bool_),
    )
