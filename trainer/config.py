"""Training settings: a preset, or a TOML file that changes one."""

import difflib
import hashlib
import re
import tomllib
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from sayso.runtime.errors import TrainingError
from sayso.runtime.files import PathLike

PRESETS = ("default", "tiny", "paper")
SystemName = Literal["encoder", "projection", "plp", "mfcc", "lfcc", "filterbank"]
Positive = Annotated[int, Meta(gt=0)]


class Budget(Struct, frozen=True, forbid_unknown_fields=True):
    """Hard limits of the target. A feature system that exceeds one is ruled out."""

    instructions: Positive | None = None  # a second, on a Cortex-M4
    instructions_per_word: Annotated[int, Meta(ge=0)] = 0  # on top of that
    ram: Positive | None = None  # bytes of workspace
    flash: Positive | None = None  # bytes of model
    flash_per_word: Annotated[int, Meta(ge=0)] = 0  # on top of that


class Config(Struct, frozen=True, forbid_unknown_fields=True):
    features: Annotated[tuple[SystemName, ...], Meta(min_length=1)]  # to select among
    dimensions: Annotated[int, Meta(ge=16, le=64, multiple_of=8)]  # of a learned projection
    copies: Annotated[int, Meta(ge=0, le=1000)]  # noisy and changed copies of each word
    adapt: Annotated[int, Meta(ge=0, le=1000)]  # how long the encoder learns the words
    optimise: Literal["gradient", "coordinates", "none"]  # how templates are tuned for ΔF
    background: Annotated[
        int, Meta(ge=0, le=256, multiple_of=8)
    ]  # columns that stand for other speech
    fastest: Annotated[float, Meta(ge=1.5, le=4)]  # times as fast as the takes a word may be said
    slowest: Annotated[float, Meta(ge=1.5, le=8)]  # times as long as usual a sound may be held
    longest_pause: Annotated[float, Meta(ge=0.1, le=4)]  # seconds, between words of a phrase
    sensitivity: Annotated[float, Meta(ge=0, le=1)]
    rate: Literal[8000, 16000] | None = None  # None follows the takes
    budget: Budget = Budget()

    def digest(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:16]


def load_config(config: "PathLike | Config" = "default") -> Config:
    """A file need only hold what differs from its `preset`, which is "default" unless set."""
    if isinstance(config, Config):
        return config
    settings = _preset("default")
    changes = _preset(str(config)) if config in PRESETS else _read_file(Path(config))
    base = changes.pop("preset", "default")
    if base not in PRESETS:
        raise TrainingError(f"{config}: no preset {base!r}. Choose from {', '.join(PRESETS)}.")
    for layer in (_preset(base), changes):
        if isinstance(layer.get("budget"), dict):
            layer["budget"] = settings.get("budget", {}) | layer["budget"]
        if isinstance(layer.get("features"), str):
            layer["features"] = [layer["features"]]
        settings |= layer
    try:
        return msgspec.convert(settings, Config)
    except msgspec.ValidationError as error:
        raise TrainingError(f"{config}: {_explained(str(error))}") from error


def _preset(name: str) -> dict[str, Any]:
    return tomllib.loads((resources.files("sayso.configs") / f"{name}.toml").read_text("utf-8"))


def _read_file(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        cure = f"Give a TOML file or a preset: {', '.join(PRESETS)}."
        raise TrainingError(f"Cannot read the config {path}: {error.strerror}. {cure}") from error
    except UnicodeDecodeError as error:
        raise TrainingError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise TrainingError(f"{path} is not valid TOML: {error}. Correct that line.") from error


def _explained(problem: str) -> str:
    unknown = re.search(r"unknown field `(.*?)`", problem)
    if not unknown:
        return f"{problem.replace('`$.', '`')}. Correct that value."
    keys = Budget.__struct_fields__ if "$.budget" in problem else Config.__struct_fields__
    near = difflib.get_close_matches(unknown[1].lower(), keys, 1)
    cure = f"Did you mean {near[0]!r}?" if near else f"The keys are {', '.join(keys)}."
    return f"unknown key {unknown[1]!r}. {cure}"
