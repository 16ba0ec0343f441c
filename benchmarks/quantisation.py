"""What rounding the encoder to 8 bits costs. It needs PyTorch and the recipe's checkpoint."""

import sys
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch

from benchmarks.cache import CHECKOUT
from benchmarks.clips import SNRS, noisy_clips
from benchmarks.corpus import Corpus
from benchmarks.exams.words import own_takes, own_tests
from benchmarks.papers import run_study
from benchmarks.selection import as_source
from benchmarks.tables import markdown
from sayso.runtime import stages
from sayso.runtime.stages import Bounds, Columns
from sayso.trainer.calibration import scoring_for
from sayso.trainer.encoder_recipe.network import Encoder
from sayso.trainer.matching import matcher_table
from sayso.trainer.training import run_training

OUTPUT_STEPS = 8  # the core's output is Q3


@torch.no_grad()
def unrounded(encoder: Encoder, _table: bytes, normalised: Columns, bounds: Bounds) -> Columns:
    """Stands in for `stages.encode`. Only its output is rounded, for the projection to take."""
    inside = np.arange(np.diff(bounds).max()) < np.diff(bounds)[:, None]
    clips = np.zeros((*inside.shape, normalised.shape[1]), np.float32)
    clips[inside] = normalised
    batches = (
        batch.transpose(0, 1) for batch in torch.from_numpy(clips).chunk(len(clips) // 64 + 1)
    )
    residual = torch.cat([encoder.residual(batch) for batch in batches], 1).transpose(0, 1)
    return np.asarray(np.rint(OUTPUT_STEPS * residual.numpy()[inside]).clip(-127, 127), np.int8)


def errors_by_snr(corpus: Corpus) -> Counter[int]:
    errors: Counter[int] = Counter()
    for speaker in corpus.study_speakers:
        training = run_training(as_source(own_takes(corpus, speaker).takes), features="encoder")
        system, rate = training.projection.system, training.model.sample_rate
        templates = [replace(template, tail=0) for template in training.templates]
        table = matcher_table(templates, training.background, scoring_for(training.config, system))
        for snr in SNRS:
            clips = noisy_clips(corpus, own_tests(corpus, speaker)(), snr)
            portraits = [stages.portrait(system.filterbank(rate).table, c.samples) for c in clips]
            bounds = stages.bounds_of([len(portrait) for portrait in portraits])
            features = training.projection.features(
                system.observe(np.concatenate(portraits), bounds, rate)
            )
            named = stages.match(table, features, bounds)["gain"].argmax(1)
            said = [training.model.words.index(clip.truth[0].words[0]) for clip in clips]
            errors[snr] += int((named != said).sum())
    return errors


def compare(checkpoint: Path, corpus: Corpus) -> dict[str, str]:
    encoder = Encoder()
    encoder.load_state_dict(torch.load(checkpoint)[1])
    rounded = errors_by_snr(corpus)
    with patch.object(stages, "encode", partial(unrounded, encoder)):
        exact = errors_by_snr(corpus)
    rows = [
        [name, *(str(errors[snr]) for snr in SNRS), str(errors.total())]
        for name, errors in (("8 bits, in the core", rounded), ("Floating point", exact))
    ]
    table = markdown(["Clips wrong", *(f"{snr} dB" for snr in SNRS), "All"], rows)
    ratio = rounded.total() / exact.total()
    return {"quantisation": f"{table}\n\nThe ratio is {ratio:.2f}; the target is at most 1.1."}


if __name__ == "__main__":
    run_study(__doc__, partial(compare, Path(sys.argv.pop(1))), CHECKOUT / "docs" / "encoder.md")
