"""From takes to a model: judge, augment, select, adapt, synthesise, calibrate."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import NamedTuple, Unpack

import numpy as np
from threadpoolctl import threadpool_limits

from sayso.runtime.errors import TrainingError
from sayso.runtime.model import Model
from sayso.runtime.stages import Columns

from .adaptation.batches import Material, Supplement
from .adaptation.finetune import Classes, finetune, steps_for
from .arrays import SEED, quantised
from .assembly import assemble, excess, in_model_order, model_numbers
from .config import Config
from .dataset import background_features, background_sample, moments_by_fold
from .decision.background import Spotter, commands_in
from .decision.calibration import with_expectations, with_optional_tail
from .decision.impostors import with_close_calls
from .decision.settings import parameters_for
from .frontend.lda import Moments, fit_projection
from .frontend.systems import SYSTEMS, FeatureSystem, Projection
from .job import STEPS, Job, Options, prepare
from .selection.select import Selection, select
from .takes.checks import Judgement
from .takes.loading import Sounds, Source, TakeSet
from .takes.take import Phrase
from .templates.alignment import state_means
from .templates.decoys import is_decoy, with_decoys_handicapped
from .templates.fillers import noise_filler_count, noise_fillers, speech_fillers, with_longer_speech
from .templates.matching import Fillers, Template
from .templates.tuning import AlignedFeatures, Tuning, tune
from .templates.utterances import UtteranceExamples
from .templates.variants import blended, pieces_by_word, with_variant

SHORTEST_WITH_PAUSE = 25  # frames: a command as long as this may be several words
USUAL_SPREAD = 0.34  # of one person's takes, for a word that has only one; see `Layout`
PHRASE_SHARE = 0.4  # of the adaptation's examples, at the most
LOWEST_CLASSICAL_SNR = 10  # these systems remove no noise, so deeper noise only blurs templates


@dataclass(frozen=True)
class Training:
    """A model, and what was found on the way to it. Lists are in the order of `model.words`,
    with the decoys after those."""

    model: Model
    config: Config
    takes: TakeSet  # strays included
    judgements: list[Judgement]
    selection: Selection
    projection: Projection
    fillers: Fillers
    templates: list[Template]
    tuning: Tuning
    several_people: bool  # as the takes sound


class _Choice(NamedTuple):
    selection: Selection
    moments: dict[str, list[Moments]]  # by fold, of the learned systems that were measured


class _FeatureSpace(NamedTuple):
    """A projection, and what lies where in its features."""

    projection: Projection
    examples: AlignedFeatures  # to make templates from
    states: Columns  # the examples' mean in each
    fillers: Fillers


@contextmanager
def _one_thread() -> Iterator[None]:
    """It is as fast on matrices this small, and its sums never change order."""
    with threadpool_limits(limits=1):
        yield


def train(source: Source, **options: Unpack[Options]) -> Model:
    """`source` is a folder of takes, or a mapping of each word to its paths or arrays."""
    return run_training(source, **options).model


@_one_thread()
def run_training(source: Source, **options: Unpack[Options]) -> Training:
    job = prepare(source, options)
    choice = _choose_features(job, always_measure=False)
    job.announce(3)
    space = _adapted(job, _fit_feature_space(job, choice))
    job.announce(4)
    templates, tuning = _synthesise(job, space)
    job.announce(5)
    templates = _calibrate(job, space, templates)
    fillers, background = _against_background(job, space, templates)
    templates = _with_variants(job, space.projection, templates, fillers)
    model = assemble(job, space.projection, templates, fillers)
    job.announce(len(STEPS))
    return Training(
        model,
        job.config,
        replace(job.takes, background=background),
        job.judgements,
        choice.selection,
        space.projection,
        fillers,
        in_model_order(job, templates),
        tuning.of(np.argsort(model_numbers(job))),
        job.several_people,
    )


@_one_thread()
def assess_quality(source: Source, **options: Unpack[Options]) -> Selection:
    """The selection that training would make."""
    job = prepare(source, options)
    selection = _choose_features(job, always_measure=True).selection
    job.announce(len(STEPS))
    return selection


def _choose_features(job: Job, *, always_measure: bool) -> _Choice:
    config, dataset, layout = job.config, job.dataset, job.layout
    job.announce(1)
    candidates = [SYSTEMS[name] for name in dict.fromkeys(config.features)]
    ruled_out = {system.name: why for system in candidates if (why := _over_budget(job, system))}
    systems = [system for system in candidates if system.name not in ruled_out]
    if not systems:
        name, why = list(ruled_out.items())[-1]
        raise TrainingError(
            f"No feature system fits. With {name}, {why}. "
            "Use fewer words, or raise the budget in a config."
        )
    if len(systems) == 1 and not always_measure:
        selection = Selection(systems[0].name, "it is the only choice", ruled_out=ruled_out)
        return _Choice(selection, {})
    moments = {
        system.name: moments_by_fold(dataset, system, layout)
        for system in systems
        if system.fixed_matrix is None
    }
    job.announce(2)
    selection = select(dataset, systems, moments, config.dimensions)
    named = [
        pair for pair in selection.confusable if not any(map(is_decoy, (pair.first, pair.second)))
    ]
    return _Choice(replace(selection, ruled_out=ruled_out, confusable=named), moments)


def _fit_feature_space(job: Job, choice: _Choice) -> _FeatureSpace:
    config, dataset, system = job.config, job.dataset, SYSTEMS[choice.selection.selected]
    by_fold = choice.moments.get(system.name) or moments_by_fold(dataset, system, job.layout)
    projection = fit_projection(system, dataset.rate, config.dimensions, reduce(add, by_fold))
    speech = speech_fillers(projection, dataset.rate, config.background)
    return _feature_space(job, projection, speech)


def _adapted(job: Job, space: _FeatureSpace) -> _FeatureSpace:
    config, dataset, system = job.config, job.dataset, space.projection.system
    if not (system.encodes and config.copies and config.adapt):
        return space
    # Noisy takes stay out of this, so that they leave the words in quiet as they were.
    supplement = None
    if phrases := _utterance_examples(job, system, connected=True):
        earned = min(len(phrases) / len(dataset.words), 1)  # a few would be learned by heart
        supplement = Supplement(PHRASE_SHARE * earned, phrases.some)
    material = Material(
        dataset.sources(system),
        dataset.noises(system),
        job.layout.labels,
        np.bincount(np.concatenate(job.layout.states)),
        dataset.connected,
        job.several_people,
        supplement,
    )
    projection, moved = finetune(
        space.projection,
        Classes(space.states, space.fillers.speech, space.fillers.noise),
        material,
        steps_for(config.adapt, len(dataset.words)),
        job.style.distillation_weight,
    )
    return _feature_space(job, projection, moved.speech_fillers)


def _feature_space(job: Job, projection: Projection, speech: Columns) -> _FeatureSpace:
    layout, view = job.layout, job.dataset.view(projection.system)
    examples, features = view.examples, projection.features(view.observed)
    words = job.dataset.take_words[examples.takes]
    clearest = np.maximum.reduceat(examples.snrs, np.unique(words, return_index=True)[1])
    lowest_snr = np.minimum(
        LOWEST_CLASSICAL_SNR if projection.system.fixed_matrix else -np.inf, clearest
    )
    aligned = AlignedFeatures(features, examples.bounds, words, layout.labels(examples))
    aligned = aligned.of(np.flatnonzero(examples.snrs >= lowest_snr[words]))
    states = quantised(state_means(aligned.features, aligned.labels, layout.count))
    noise = noise_fillers(features[examples.noise_only & features.any(1)], job.config.background)
    return _FeatureSpace(projection, aligned, states, Fillers(noise, speech))


def _utterance_examples(
    job: Job, system: FeatureSystem, connected: bool
) -> UtteranceExamples | None:
    """Of the phrases, or else of the noisy takes."""
    own = [each for each in job.utterances if isinstance(each.take, Phrase) == connected]
    return (
        UtteranceExamples(own, job.dataset.noises(system), job.config.copies > 0) if own else None
    )


def _synthesise(job: Job, space: _FeatureSpace) -> tuple[list[Template], Tuning]:
    templates = with_decoys_handicapped(_templates(job, space.states), job.dataset.words)
    fillers = with_longer_speech(space.fillers)
    parameters = parameters_for(job.config, job.style, space.projection, templates)
    return tune(
        templates, job.layout.states, space.examples, fillers, parameters, job.config.optimise
    )


def _calibrate(job: Job, space: _FeatureSpace, templates: list[Template]) -> list[Template]:
    fillers = with_longer_speech(space.fillers)
    parameters = parameters_for(job.config, job.style, space.projection, templates)
    templates = [with_expectations(each, fillers, parameters, space.examples) for each in templates]
    return [with_optional_tail(each, fillers, job.style) for each in templates]


def _against_background(
    job: Job, space: _FeatureSpace, templates: list[Template]
) -> tuple[Fillers, Sounds]:
    """The fillers with the background's close calls, and the background without any commands."""
    fillers, background = with_longer_speech(space.fillers), job.takes.background
    if not background:
        return fillers, background
    parameters = parameters_for(job.config, job.style, space.projection, templates)
    named = [each for each in templates if not is_decoy(job.dataset.words[each.word])]
    spotter = Spotter.of(named, fillers, parameters, space.examples)
    sample = background_sample(background)
    for stretch in commands_in(sample, spotter, space.projection, job.dataset.words):
        sample, background = sample.without(*stretch), background.without(*stretch)
    features = background_features(job.dataset, sample, space.projection)
    return with_close_calls(fillers, named, parameters, features), background


def _with_variants(
    job: Job, projection: Projection, firsts: list[Template], fillers: Fillers
) -> list[Template]:
    """With what the phrases and noisy takes teach, in second templates if the budget allows."""
    connected, noisy = (
        pieces_by_word(each, projection, job.dataset.rate, job.layout.states) if each else {}
        for each in (_utterance_examples(job, projection.system, kind) for kind in (True, False))
    )

    def varied(may_add: bool) -> list[Template]:
        templates = []
        for first in firsts:
            own = [first]
            if pieces := connected.get(first.word):
                own = with_variant(first, pieces, job.style.haste * job.config.fastest, may_add)
            if pieces := noisy.get(first.word):
                on_site = blended(own[0], pieces)
                own = [*own, on_site] if may_add else [on_site]
            templates += own
        return with_decoys_handicapped(templates, job.dataset.words)

    templates = varied(may_add=True)
    return (
        varied(may_add=False)
        if (connected or noisy) and excess(job, projection, templates, fillers)
        else templates
    )


def _over_budget(job: Job, system: FeatureSystem) -> str | None:
    """Asks the core what a model of this shape would cost."""
    projection = fit_projection(system, job.dataset.rate, job.config.dimensions, None)
    rng, dimensions = np.random.default_rng(SEED), len(projection.matrix)
    speech_count = job.config.background * (2 if job.takes.background else 1)  # with impostors
    counts = (job.layout.count, noise_filler_count(job.config.background), speech_count)
    states, noise, speech = (quantised(rng.normal(size=(count, dimensions))) for count in counts)
    return excess(job, projection, _templates(job, states), Fillers(noise, speech))


def _templates(job: Job, states: Columns) -> list[Template]:
    layout, templates = job.layout, []
    for word, (own, takes) in enumerate(zip(layout.states, job.dataset.takes_by_word, strict=True)):
        frames = max(round(np.median(layout.take_frames[takes])), len(own))
        spread = USUAL_SPREAD if layout.spread is None else layout.spread
        may_pause = frames >= SHORTEST_WITH_PAUSE
        templates.append(
            Template(word, states[own], frames, may_pause, spread=spread, takes=len(takes))
        )
    return templates
