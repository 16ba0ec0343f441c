"""The encoder's training loop."""

from pathlib import Path

import torch
from rich.progress import track
from torch.nn.functional import normalize

from .muon import Muon
from .network import LOOK_AHEAD, Encoder
from .scenes import SceneMaker
from .targets import cluster

SCENES_PER_STEP = 48
SOUND_CLASSES = 512
SHARPNESS = 12.0
SILENCE_WEIGHT = 0.25
CHECKPOINT_STEPS = 2000


def learn(
    encoder: Encoder,
    maker: SceneMaker,
    targets: torch.Tensor,
    steps: int,
    checkpoint: Path,
) -> None:
    """From a noisy scene, predict the clean target: its direction, and the sounds it is near.

    A run that was cut off goes on from its checkpoint.
    """
    silence = normalize(targets[~torch.from_numpy(maker.audible)].mean(0), dim=0)
    classes = torch.cat([cluster(targets, SOUND_CLASSES - 1), silence[None]]).T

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
    muon = Muon(layers, decay=0.05)
    adam = torch.optim.AdamW(rest, weight_decay=0.01, fused=True)
    done, total_loss = 0, 0.0
    if checkpoint.exists():
        done, weights, moments, muon.velocity = torch.load(checkpoint)
        encoder.load_state_dict(weights)
        adam.load_state_dict(moments)
    for step in track(range(done + 1, steps + 1), "Learning"):
        scenes = maker.make(SCENES_PER_STEP)
        speaking = torch.from_numpy(scenes.speaking.T[:-LOOK_AHEAD:2].copy())
        wanted = targets[torch.from_numpy(scenes.sources.T[:-LOOK_AHEAD:2].copy())]
        loss = loss_of(
            torch.from_numpy(scenes.normalised()).transpose(0, 1).contiguous().float(),
            torch.where(speaking[..., None], wanted, silence),
            torch.where(speaking, 1.0, SILENCE_WEIGHT),
        )
        encoder.zero_grad()
        loss.backward()
        pace = min(step / 100, 1.01 - step / steps)
        muon.step(0.01 * pace)
        adam.param_groups[0]["lr"] = 0.004 * pace
        adam.step()
        total_loss += loss.item()
        if step % CHECKPOINT_STEPS == 0:
            print(f"step {step}: loss {total_loss / CHECKPOINT_STEPS:.4f}", flush=True)
            total_loss = 0.0
            torch.save((step, encoder.state_dict(), adam.state_dict(), muon.velocity), checkpoint)
