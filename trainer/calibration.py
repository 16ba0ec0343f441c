"""When a match is a command: the scoring, the gain each word needs, and the policy."""

from dataclasses import replace

import numpy as np
from sayso.runtime import stages
from .alignment import clips_of
from .matching import matcher_table
from sayso.runtime.recognizer import sensitivity_percent
from sayso.runtime.stages import FRAMES_PER_SECOND

from .blob import Policy
from .config import Config
from .grammar import Network
from .matching import Scoring, Template


SCORING = dict(base=0,quiet_weight=48, best_weight=72)
SHARE = 0.55
SHRINK = 0.5
POLICY = {}

def scoring_for(config: Config, system: str) -> Scoring:
    return Scoring(**{"dwell_limit":round(config.fastest * config.slowest)} | SCORING)


def usual_gains(templates, practice, background, scoring):
    frames, bounds = clips_of(practice.bounds, np.arange(0, len(practice.words), 2))
    table = matcher_table(templates, background, scoring)
    gains, words = stages.match(table, practice.features[frames], bounds)["gain"], practice.words[::2]
    return np.array([np.median(gains[words == word, word]) for word in range(len(templates))])


def with_needs(templates: list[Template], gains) -> list[Template]:
    frames = np.array([template.usual_frames for template in templates])
    expected = (1-SHRINK) * gains + SHRINK * frames * np.median(gains / frames)
    return [replace(each, gain_needed=max(round(SHARE * gain), 0)) for each, gain in zip(templates, expected)]


def has_phrases(network: Network) -> bool:
    return any(network.arcs[1:])


def policy_for(config: Config, network: Network) -> Policy:
    pause = round(config.longest_pause * FRAMES_PER_SECOND)
    return replace(Policy(
        hypothesis_count=64 if has_phrases(network) else 16,
        word_cost=100,
        overlap_cost=40,
        closed_wait=4,
        open_wait=min(26, pause),
        longest_pause=pause,
        beam_share=48,
        onset=50,
        slack=120,
        evidence=160,
        lead_needed=30,
        crowding_cost=150,
        sensitivity_percent=sensitivity_percent(config.sensitivity),
    ), **POLICY)
