"""When a match is a command: the scoring, the gain each word needs, and the policy."""

from dataclasses import replace

from sayso.runtime.recognizer import sensitivity_percent
from sayso.runtime.stages import FRAMES_PER_SECOND

from .blob import Policy
from .config import Config
from .grammar import Network
from .matching import Scoring, Template


def scoring_for(config: Config, system: str) -> Scoring:
    return Scoring(
        base=24,
        speech_weight=64,
        quiet_weight=80,
        dwell_limit=round(config.fastest * config.slowest),
    )


def with_needs(templates: list[Template]) -> list[Template]:
    return [replace(each, gain_needed=8 * each.usual_frames) for each in templates]


def has_phrases(network: Network) -> bool:
    return any(network.arcs[1:])


def policy_for(config: Config, network: Network) -> Policy:
    pause = round(config.longest_pause * FRAMES_PER_SECOND)
    return Policy(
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
    )
