"""Rebuilds the shipped encoder and the statistics of general speech. See docs/encoder.md."""

from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer

from .. import shipped
from .corpus import read_corpus
from .learn import learn
from .network import Encoder, encoder_table
from .scenes import SceneMaker
from .statistics import general_statistics
from .targets import make_targets
from .teacher import teacher_frames


def main(
    data: Annotated[Path, typer.Argument(help="Holds speech/ and noise/train/.")],
    work: Annotated[Path, typer.Argument(help="For decoded audio, targets and checkpoints.")],
    steps: int = 64_000,
) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)  # the network is too small to gain from more
    work.mkdir(parents=True, exist_ok=True)
    speech = read_corpus(data / "speech", work / "speech.npz")
    noise = read_corpus(data / "noise" / "train", work / "noise.npz")
    targets = make_targets(teacher_frames(speech, work / "teacher.pt"), speech)
    maker = SceneMaker(np.random.default_rng(0), speech, noise)
    encoder = Encoder()
    learn(encoder, maker, targets, steps, work / "checkpoint.pt")
    (shipped.FOLDER / shipped.ENCODER_FILE).write_bytes(encoder_table(encoder))
    arrays = general_statistics(maker, targets)
    np.savez_compressed(shipped.FOLDER / shipped.STATISTICS_FILE, allow_pickle=False, **arrays)


if __name__ == "__main__":
    typer.run(main)
