"""Every tuned number of the decision, by stage and with its unit.

The core's `sayso_parameters` explains each and fixes their order. Scores are in Q7 of correlation,
summed over frames of 20 ms. The confidence's weights are not set by hand: `python -m
benchmarks.fit` writes them to confidence.json.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ._core import ffi

WEIGHTS_FILE = Path(__file__).with_name("confidence.json")
ONE_PASS = ", one pass"  # after a system's name, for its weights without the second pass
NOT_ADAPTED = ", not adapted"  # likewise for an encoder as shipped, whose fillers score higher
BIT = 256  # of log odds
SCORE_A_NAT = 24  # what a grammar's weights cost


def _names(enum: str) -> tuple[str, ...]:
    numbered = ffi.typeof(enum).elements
    return tuple(numbered[number].split("_", 2)[2].lower() for number in range(len(numbered) - 1))


WORD_EVIDENCE, GAP_EVIDENCE = _names("sayso_word_evidence"), _names("sayso_gap_evidence")


@dataclass(frozen=True)
class Parameters:
    """The defaults suit a list of short words, heard through an encoder."""

    # Memory
    token_count: int = 160
    link_count: int = 32
    history_frames: int = 120
    second_pass: int = 1
    # The filler score
    filler_base: int = 0  # score
    noise_share: int = 72  # Q7
    filler_share: int = 52  # Q7
    # Speech activity
    excess_share: int = 0  # Q4
    speech_level: int = 60  # activity
    near_range: int = 24  # steps of 0.75 dB
    contrast: int = 6  # the same
    # Decoding
    dwell_limit: int = 5  # frames
    linger_cost: int = 2  # score a frame
    pause_cost: int = 2  # score a frame
    word_cost: int = 75  # score
    restart_cost: int = 40  # score
    incomplete_cost: int = 150  # score
    beam: int = 500  # score
    onset_beam: int = 100  # score
    listening_tokens: int = 64
    wake_level: int = 70  # activity
    # End-pointing
    closed_wait: int = 7  # frames
    phrase_wait: int = 24  # frames
    open_wait: int = 32  # frames
    longest_pause: int = 50  # frames
    longer_share: int = 32  # Q7
    hold_level: int = 45  # activity
    onset_rise: int = 4  # steps of 0.75 dB
    # The verdict
    sensitivity_percent: int = 50
    threshold: int = 406  # log odds: a confidence of 0.75
    word_weights: tuple[int, ...] = ()  # log odds for each unit of evidence
    phrase_weights: tuple[int, ...] = ()
    inner_weight: int = 0
    spot_weight: int = 160  # log odds: talk comes less near than the user's other words
    before_weights: tuple[int, ...] = ()
    hesitation_weights: tuple[int, ...] = ()
    after_weights: tuple[int, ...] = ()

    def struct(self) -> Any:
        return ffi.new("sayso_parameters *", asdict(self))

    def table(self) -> bytes:
        return np.frombuffer(ffi.buffer(self.struct()), np.int16).astype("<i2").tobytes()

    def weighted(self, weights: Mapping[str, Mapping[str, int]]) -> "Parameters":
        def listed(kind: str, names: tuple[str, ...]) -> tuple[int, ...]:
            return tuple(weights[kind].get(name, 0) for name in names)

        return replace(
            self,
            word_weights=listed("word", WORD_EVIDENCE),
            phrase_weights=listed("phrase", WORD_EVIDENCE),
            inner_weight=weights["phrase"].get("inner", 0),
            before_weights=listed("before", GAP_EVIDENCE),
            hesitation_weights=listed("hesitation", GAP_EVIDENCE),
            after_weights=listed("after", GAP_EVIDENCE),
        )


_PROJECTED = Parameters(noise_share=72, filler_share=48, wake_level=50, hold_level=62)
# These remove no noise, so a voice shows more in the excess than in the fillers. They refuse much
# even in quiet, and get a threshold of 0.72.
_CLASSICAL = Parameters(
    noise_share=48, filler_share=32, excess_share=48, wake_level=50, threshold=348
)
_BY_SYSTEM = {"encoder": Parameters(), "large-encoder": Parameters(), "projection": _PROJECTED}

# Every word's first states hold tokens in any noise, and the rest serve what is being said.
TOKENS, TOKENS_A_WORD = 70, 3.5
FEWER_IN_ONE_PASS, MOST_TOKENS_IN_ONE_PASS = 24, 200
SLOWEST_WORD = 1.75  # times its takes' length, that the history must hold
LINKS_IN_PHRASES = 3  # times as many


@cache
def fitted_weights() -> dict[str, dict[str, dict[str, int]]]:
    return dict(json.loads(WEIGHTS_FILE.read_bytes()))


def for_system(system: str, second_pass: bool, as_shipped: bool = False) -> Parameters:
    """Without the second pass the evidence is another, and the target is small."""
    parameters = _BY_SYSTEM.get(system, _CLASSICAL)
    if not second_pass:
        parameters = replace(parameters, second_pass=0, token_count=16, link_count=16)
    name = system + ONE_PASS * (not second_pass) + NOT_ADAPTED * as_shipped
    return parameters.weighted(fitted_weights()[name])


def sized(
    parameters: Parameters, words: int, states: int, longest_frames: float, in_phrases: bool
) -> Parameters:
    """With the memory that a vocabulary needs. `longest_frames` is its longest word's."""
    tokens = max(parameters.token_count, TOKENS + TOKENS_A_WORD * words)
    if not parameters.second_pass:
        tokens = min(tokens - FEWER_IN_ONE_PASS, MOST_TOKENS_IN_ONE_PASS)
    # A grammar may have one word under way at several of its nodes.
    tokens = np.clip(states * (3 if in_phrases else 1) + 8, 16, tokens)
    history = SLOWEST_WORD * longest_frames + parameters.open_wait
    return replace(
        parameters,
        token_count=round(tokens),
        link_count=parameters.link_count * (LINKS_IN_PHRASES if in_phrases else 1),
        history_frames=int(np.clip(history, parameters.history_frames, 1024)),
    )
