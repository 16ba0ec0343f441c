"""The encoder's training loop."""

from collections.abc import Callable

import torch
from torch.nn.functional import normalize

from .network import LOOK_AHEAD, Encoder
from .scenes import SceneMaker
from .targets import Targets, cluster

SCENES_PER_STEP = 48
SOUND_CLASSES = 512
SHARPNESS = 12.0
SILENCE_WEIGHT = 0.25


def learn(
    encoder: Encoder,
    maker: SceneMaker,
    targets: Targets,
    steps: int,
    after: Callable[[int, float], None],
) -> None:
    """From a noisy scene, predict the clean target: its direction, and the sounds it is near."""
    vectors = targets.vectors
    silence = normalize(vectors[~torch.from_numpy(maker.audible)].mean(0), dim=0)
    classes = torch.cat([cluster(vectors, SOUND_CLASSES - 1), silence[None]]).T

    @torch.compile
    def loss_of(heard: torch.Tensor, wanted: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            # Neighbouring frames teach much the same, so every other one is scored.
            predicted = normalize(encoder(heard)[LOOK_AHEAD::2].float(), dim=-1)
            guess, truth = predicted @ classes, wanted @ classes
        guess, truth = SHARPNESS * guess.float(), 1.5 * SHARPNESS * truth.float()
        confusion = guess.logsumexp(-1) - (truth.softmax(-1) * guess).sum(-1)
        return (
            (confusion + 2 * (1 - (predicted * wanted).sum(-1))) * weights
        ).sum() / weights.sum()

    layers = [value for name, value in encoder.named_parameters() if name.endswith("weight")]
    rest = [value for name, value in encoder.named_parameters() if not name.endswith("weight")]
    optimisers: list[torch.optim.Optimizer] = [
        torch.optim.Muon(layers, lr=0.012, weight_decay=0.02),
        torch.optim.AdamW(rest, lr=0.005, weight_decay=0.01, fused=True),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda step: min(step / 100, 1.02 - step / steps))
        for each in optimisers
    ]
    for step in range(steps):
        scenes = maker.make(SCENES_PER_STEP)
        speaking = torch.from_numpy(scenes.speaking.T[:-LOOK_AHEAD:2].copy())
        wanted = vectors[torch.from_numpy(scenes.sources.T[:-LOOK_AHEAD:2].copy())]
        loss = loss_of(
            torch.from_numpy(scenes.normalised()).transpose(0, 1).contiguous().float(),
            torch.where(speaking[..., None], wanted, silence),
            torch.where(speaking, 1.0, SILENCE_WEIGHT),
        )
        encoder.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        after(step, loss.item())
