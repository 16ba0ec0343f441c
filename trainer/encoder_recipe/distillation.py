"""Training an encoder to predict, from a noisy scene, what the teacher made of its clean speech."""

import pickle
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from rich.progress import track
from torch.nn.functional import normalize

from ..adaptation.optimiser import ADAM_SHARE, Optimiser, newton_schulz, schedule
from ..arrays import Floats, k_means, unit_rows
from ..frontend.encoder import CEILING, LOOK_AHEAD, Encoder
from .network import Network, random_encoder
from .scenes import FOR_PRETRAINING, FRAMES, SceneMaker


class Stage(NamedTuple):
    steps: int
    rate: float
    noisy: float  # the share of scenes in loud noise


class Plan(NamedTuple):
    width: int
    dilations: tuple[int, ...]
    stages: tuple[Stage, ...]


# The small encoder cannot be good at everything, and ends in the noise that its users have.
PLANS = {
    "encoder": Plan(
        80, (1, 2, 4, 8, 2, 1), (Stage(110_000, 0.012, 0.55), Stage(30_000, 0.005, 0.9))
    ),
    "large-encoder": Plan(160, (1, 2, 4, 8, 1, 2, 4, 2, 1), (Stage(64_000, 0.012, 0.55),)),
}
SCENES_A_STEP = 32
SOUND_CLASSES = 512
SHARPNESS = 12.0
COSINE_WEIGHT = 2.0
SILENCE_WEIGHT = 0.25
WARM_UP, DECAY = 100, 0.02
CHECKPOINT_STEPS = 1000
# Neighbouring frames teach much the same, so every other one is scored.
SCORED = slice(0, FRAMES - LOOK_AHEAD, 2)
OUTPUTS = slice(LOOK_AHEAD, FRAMES, 2)


class FastOptimiser(Optimiser):
    def orthogonal(self, matrices: Floats) -> Floats:
        return newton_schulz(torch.from_numpy(matrices).bfloat16()).float().numpy()


class Student(torch.nn.Module):
    """An encoder, with a linear head that predicts the distillation target."""

    def __init__(self, encoder: Encoder, classes: Floats) -> None:
        super().__init__()
        self.classes = torch.from_numpy(SHARPNESS * classes.T).bfloat16()
        self.network = Network(encoder)
        self.head = torch.nn.Linear(encoder.width, classes.shape[1])

    def forward(self, normalised: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        """By frame: cross-entropy over classes of sounds, plus cosine distance."""
        encoded = self.network(normalised.flatten(0, 1)).unflatten(0, (-1, FRAMES))[:, OUTPUTS]
        encoded = encoded.clamp(-CEILING, CEILING)  # half the core's range, to leave room
        predicted = normalize(self.head(encoded.float()), dim=-1)
        posteriors = ((1.5 * targets).bfloat16() @ self.classes).softmax(-1)
        logs = (predicted.bfloat16() @ self.classes).log_softmax(-1)
        distance = 1 - (predicted * targets).sum(-1)
        losses: torch.Tensor = COSINE_WEIGHT * distance - (posteriors * logs).sum(-1)
        return losses


def distil(plan: Plan, maker: SceneMaker, targets: Floats, checkpoint: Path) -> Encoder:
    """A run goes on from its checkpoint."""
    silence = unit_rows(targets[~maker.audible].mean(0))
    classes = np.vstack([k_means(targets, SOUND_CLASSES - 1, 100 * SOUND_CLASSES), silence])
    torch.manual_seed(0)
    encoder = random_encoder(np.random.default_rng(0), plan.width, plan.dilations)
    done, optimiser, saved = 0, FastOptimiser(encoder.weights), None
    if checkpoint.exists():
        done, encoder, optimiser, saved = pickle.loads(checkpoint.read_bytes())
    student = Student(encoder, classes)
    head_optimiser = torch.optim.AdamW(student.head.parameters(), fused=True)
    if saved:
        student.head.load_state_dict(saved[0])
        head_optimiser.load_state_dict(saved[1])

    steps = [(stage, within) for stage in plan.stages for within in range(stage.steps)]
    for step, (stage, within) in enumerate(track(steps[done:], "Distilling"), done):
        augmentation = replace(FOR_PRETRAINING, noisy=stage.noisy)
        scenes = maker.make(np.random.default_rng(step), SCENES_A_STEP, augmentation)
        speaking = scenes.speaking[:, SCORED]
        wanted = np.where(speaking[..., None], targets[scenes.sources[:, SCORED]], silence)
        weights = np.where(speaking, 1, SILENCE_WEIGHT * ~scenes.ambiguous[:, SCORED])
        student.zero_grad()
        losses = student(torch.from_numpy(scenes.normalised()).bfloat16(), torch.from_numpy(wanted))
        losses.backward(torch.from_numpy(weights / weights.sum()).float())

        rate = stage.rate * schedule(within, stage.steps, WARM_UP)
        optimiser.layers *= 1 - rate * DECAY
        optimiser.step(student.network.gradient(), rate)
        head_optimiser.param_groups[0]["lr"] = ADAM_SHARE * rate
        head_optimiser.step()
        if (step + 1) % CHECKPOINT_STEPS == 0:
            saved = student.head.state_dict(), head_optimiser.state_dict()
            checkpoint.write_bytes(pickle.dumps((step + 1, encoder, optimiser, saved)))
    return encoder
