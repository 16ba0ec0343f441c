"""Models of formats 1 to 4, brought to the one format that the core reads.

They keep their front end, templates, names and grammar, and get today's decision.
"""

import json
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from . import parameters
from ._core import lib
from .sections import framed, sections_of

FIRST, MAY_PAUSE, VECTOR = 0x8000, 0x4000, 0x3FFF  # of a state, in those formats
# What those formats did not record: a state's expected similarity and a word's spread, in Q8. With
# these, development speakers' models refuse about as they did in their release.
UNRECORDED = {"encoder": (182, 87), "projection": (155, 87)}
UNRECORDED_IF_CLASSICAL = (170, 60)
TAKES = 3
TINY_DIMENSIONS = 32  # a model with no more may be meant for a board without the second pass

Fields = NDArray[np.int64]


def migrate(blob: bytes) -> bytes:
    """The blob's checksum must hold. Malformed contents raise a LookupError or a ValueError."""
    sections = sections_of(blob)
    header, policy = _fields(sections[b"TMPL"][:24]), _fields(sections[b"RULE"])
    system = json.loads(sections[b"note"])["features"]
    unrecorded = UNRECORDED.get(system, UNRECORDED_IF_CLASSICAL)
    sections[b"TMPL"], usual_frames = _templates(sections[b"TMPL"], *unrecorded)
    sections[b"GRAM"], in_phrases = _grammar(sections[b"GRAM"])
    base = parameters.for_system(
        system, second_pass=header[0] > TINY_DIMENSIONS or b"ENCO" in sections
    )
    kept = replace(
        base,
        dwell_limit=int(header[8]),
        open_wait=min(base.open_wait, int(policy[6])),
        longest_pause=int(policy[6]),
        sensitivity_percent=int(policy[13]),
    )
    longest = usual_frames.max()
    sized = parameters.sized(kept, len(usual_frames), header[3], longest, in_phrases)
    return framed(sections | {b"RULE": sized.table()})


def _fields(table: bytes) -> Fields:
    return np.frombuffer(table, "<u2").astype(np.int64)


def _table(*parts: Fields | list[int]) -> bytes:
    return np.concatenate([np.ravel(part) for part in parts]).astype("<u2").tobytes()


def _templates(table: bytes, similarity: int, spread: int) -> tuple[bytes, Fields]:
    dimensions, vector_count, noise_count, state_count, exit_count = _fields(table[:10])
    vectors_end = 24 + dimensions * vector_count
    rest = _fields(table[vectors_end:])
    states, padded_count = rest[:state_count], state_count + -state_count % 16
    exits = rest[padded_count : padded_count + 4 * exit_count].reshape(exit_count, 4)
    firsts = np.flatnonzero(states & FIRST)
    lasts = np.append(firsts[1:], state_count) - 1
    flags = np.where(states & MAY_PAUSE, lib.SAYSO_STATE_PAUSE, 0)
    flags[exits[:, 1]] |= lib.SAYSO_STATE_EXIT
    flags[lasts] |= lib.SAYSO_STATE_LAST
    flags[firsts] |= lib.SAYSO_STATE_ONSET
    usual_frames = exits[np.searchsorted(exits[:, 1], lasts), 2]
    count, filler_count = len(firsts), (states & VECTOR).min()
    shape = [dimensions, vector_count, vector_count, filler_count, noise_count, state_count]
    return _table(shape, [count, count]) + table[24:vectors_end] + _table(
        np.c_[states & VECTOR, flags | similarity << 8],
        np.c_[firsts, usual_frames, np.tile([spread, TAKES], (count, 1))],
        [state_count],
        np.arange(count + 1),
    ), usual_frames


def _grammar(table: bytes) -> tuple[bytes, bool]:
    """Nodes and arcs gain a cost of 0. Also says whether any phrase has several words."""
    fields = _fields(table)
    node_count, arc_count = fields[:2]
    counts, nodes, arcs, accepts = np.split(
        fields, np.cumsum([3, 3 * node_count + 3, 2 * arc_count])
    )
    with_cost = ((0, 0), (0, 1))
    wider = np.pad(nodes.reshape(-1, 3), with_cost), np.pad(arcs.reshape(-1, 2), with_cost)
    return _table(counts, *wider, accepts), bool(nodes[3] < arc_count)
