"""Rebuilds the files that the trainer ships. See docs/encoder.md."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from ..augment.filler_speech import FILLER_SPEECH_FILE
from ..augment.markov_noise import MUSIC_FILE, NOISE_FILE
from ..augment.rooms import ROOMS_FILE
from ..frontend import pretrained
from .chain_fitting import fit_chain
from .corpus import read_corpus
from .distillation import PLANS, distil
from .room_fitting import fit_rooms
from .scenes import SceneMaker
from .statistics import general_statistics
from .targets import make_targets
from .teacher import MAX_SECONDS, teacher_frames

NOISE_STATES, MUSIC_STATES = 256, 128
SHARE_ALIKE = {"trow"}  # music whose licence would bind what is made from it


def main(
    data: Annotated[Path, typer.Argument(help="Holds speech/, noise/, music/ and responses/.")],
    work: Annotated[Path, typer.Argument(help="For decoded audio, targets and checkpoints.")],
    only: Annotated[str | None, typer.Option(help="Leave the other encoder as it is.")] = None,
    nonsense: Annotated[bool, typer.Option(help="Synthesise the filler speech anew.")] = False,
) -> None:
    if only not in (None, *PLANS):
        raise typer.BadParameter(f"Choose from {', '.join(PLANS)}.", param_hint="--only")
    torch.set_num_threads(1)  # the networks are too small to gain from more
    threadpool_limits(1)
    work.mkdir(parents=True, exist_ok=True)
    if nonsense:
        from .filler_speech import nonsense_words

        _ship(FILLER_SPEECH_FILE, {"bands": nonsense_words()})
    _ship(ROOMS_FILE, fit_rooms(sorted(data.glob("responses/rooms/train/*.flac")))._asdict())

    pieces = [path for path in data.glob("music/train/*.opus") if path.stem not in SHARE_ALIKE]
    music = read_corpus(sorted(pieces), work / "music.npz")
    noise = read_corpus(sorted(data.glob("noise/train/**/*.opus")), work / "noise.npz")
    speech = read_corpus(sorted(data.glob("speech/**/*.opus")), work / "speech.npz", MAX_SECONDS)
    maker = SceneMaker(speech, noise, music)
    _ship(NOISE_FILE, fit_chain(np.random.default_rng(0), maker.noise, NOISE_STATES)._asdict())
    _ship(MUSIC_FILE, fit_chain(np.random.default_rng(0), maker.music, MUSIC_STATES)._asdict())

    targets = make_targets(teacher_frames(speech, work / "teacher.pt"), speech)
    for name in [only] if only else PLANS:
        dilations, weights = distil(PLANS[name], maker, targets, work / f"{name}.pickle")
        halves = {part: values.astype(np.float16) for part, values in weights._asdict().items()}
        _ship(f"{name}.npz", {"dilations": dilations, **halves})
    _ship(pretrained.STATISTICS_FILE, general_statistics(maker, targets))


def _ship(name: str, arrays: Mapping[str, ArrayLike]) -> None:
    np.savez_compressed(pretrained.FOLDER / name, allow_pickle=False, **arrays)


if __name__ == "__main__":
    typer.run(main)
