"""What the package knows before it has heard the user: the encoder, speech and noise."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from .chains import Chain
from .network import Weights

FOLDER = Path(__file__).parent / "weights"
ENCODER_FILE = "encoder.npz"
CHAIN_FILE = "{}-chain.npz"
STATISTICS_FILE = "general-speech.npz"


@dataclass(frozen=True)
class GeneralSpeech:
    """Statistics of a feature system's inputs over thousands of voices, in noise."""

    centroids: NDArray[np.float64]  # of classes of speech sounds
    within: NDArray[np.float64] | None  # covariance inside a class; only for learned systems


@cache
def encoder_weights() -> Weights:
    with np.load(FOLDER / ENCODER_FILE) as arrays:
        return Weights(**arrays)


@cache
def encoder_table() -> bytes:
    return encoder_weights().table()


@cache
def chain(kind: Literal["speech", "noise"]) -> Chain:
    with np.load(FOLDER / CHAIN_FILE.format(kind)) as arrays:
        return Chain(**arrays)


@cache
def general_speech(system: str, rate: int) -> GeneralSpeech:
    with np.load(FOLDER / STATISTICS_FILE) as arrays:
        within = arrays.get(f"{system}.{rate}.within")
        return GeneralSpeech(
            arrays[f"{system}.{rate}.centroids"].astype(np.float64),
            None if within is None else within.astype(np.float64),
        )
