"""From decoded phrases to one feature system's weights, with a check on voices left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag
from scipy.special import log_expit

from benchmarks.fit.hearing import Heard, Phrases
from benchmarks.fit.material import TALK, Case
from benchmarks.fit.regression import Groups, Reals
from sayso.runtime.parameters import BIT, GAP_EVIDENCE, WORD_EVIDENCE
from sayso.runtime.stages import FRAMES_PER_SECOND, Records, bounds_of

FOLDS = 4
Q8 = 256
# Too few models have phrases to weigh anew what differs only from model to model.
IN_PHRASES = [
    n
    for n, name in enumerate(WORD_EVIDENCE)
    if name not in ("expected", "long", "grain", "spread", "few_takes")
]
WORD_COLUMNS = (*WORD_EVIDENCE, "in a phrase", *(WORD_EVIDENCE[n] for n in IN_PHRASES[1:]), "inner")
GAP_COLUMNS = tuple(f"gap {name}" for name in GAP_EVIDENCE)
IN_DOUBT = 2.0  # nats for a gap's being free, below which it matters whether it holds an "uh"
USUAL_CLIPS, MOST_WEIGHT = 500, 4
BY_MODEL = [WORD_EVIDENCE.index(name) for name in ("spread", "few_takes")]
TWIN_WEIGHT = 3.0  # few other words are one sound from a command, and those are the danger
CROWDED_WEIGHT = 2.0  # few clips have other words beside the command, and obeying one costs most


@dataclass(frozen=True)
class Evidence:
    """Of all cases. Arrays are by phrase, or by clip where named so."""

    words: Groups
    gaps: Groups  # columns for a gap before a word, then for one after
    hesitations: Groups  # of the gap before each phrase
    folds: NDArray[np.intp]
    clips: NDArray[np.intp]
    clip_parts: NDArray[np.str_]
    clip_commands: NDArray[np.bool_]
    clip_crowded: NDArray[np.bool_]
    clip_hours: Reals


class Coefficients(NamedTuple):
    """In nats."""

    word: Reals
    gap: Reals
    hesitation: Reals


def _case_weights(heard: Sequence[Heard]) -> Reals:
    """Sentences and other voices come in small sets, and must still have a say."""
    clips: Reals = np.array([len(each.parts) for each in heard], float)
    return np.asarray(np.clip(USUAL_CLIPS / clips, 1, MOST_WEIGHT))


def _word_rows(words: Records, lasts: NDArray[np.intp]) -> Reals:
    """The evidence, again where a phrase may weigh it otherwise, and whether the word is inner."""
    rows, follows = words["evidence"] / Q8, words["place"] > 0
    followed = ~np.isin(np.arange(len(words)), lasts)
    in_phrase = rows[:, IN_PHRASES] * (follows | followed)[:, None]
    return np.column_stack([rows, in_phrase, follows & followed])


def gather(cases: Sequence[Case], heard: Sequence[Heard], decoded: Sequence[Phrases]) -> Evidence:
    words = np.concatenate([each.words for each in decoded])
    groups = np.cumsum(words["place"] == 0) - 1
    lasts = np.flatnonzero(np.diff(groups, append=-1))
    right = np.concatenate([each.right for each in decoded])
    owners = np.repeat(np.arange(len(cases)), [len(each.right) for each in decoded])
    clips = words["clip"][lasts] + bounds_of([len(each.parts) for each in heard])[owners]
    parts = [case.parts[n] for case, each in zip(cases, heard, strict=True) for n in each.parts]
    crowded = np.array([part.crowded for part in parts])
    voices = np.unique([case.voice for case in cases], return_inverse=True)[1]

    twins = np.concatenate([each.twins for each in heard])
    weights = _case_weights(heard)[owners] * np.where(twins[clips], TWIN_WEIGHT, 1)
    gap_groups = np.r_[groups, groups[lasts]]
    order = np.argsort(gap_groups, kind="stable")
    before, after = words["before"] / Q8, words["after"][lasts] / Q8
    gap_rows = block_diag(before, after)[order]
    gap_rows[:, 0] = 1  # the bias of a gap after a word adds to the other's
    hesitant = np.array([part.hesitant for part in parts])[clips]
    phrases = np.arange(len(clips))
    gap_weights = np.where(crowded[clips], CROWDED_WEIGHT, 1.0)
    return Evidence(
        Groups(_word_rows(words, lasts), groups, right, weights, by_worst=False, firm=BY_MODEL),
        Groups(gap_rows, gap_groups[order], ~crowded[clips], gap_weights, by_worst=True),
        Groups(before[words["place"] == 0], phrases, hesitant, gap_weights, by_worst=True),
        voices[owners] % FOLDS,
        clips,
        np.array([part.name for part in parts]),
        np.array([bool(truth and truth[0]) for each in heard for truth in each.truths]),
        crowded,
        np.concatenate([np.diff(each.bounds) for each in heard]) / FRAMES_PER_SECOND / 3600,
    )


def _columns(names: Sequence[str], wanted: str) -> list[int]:
    return [number for number, name in enumerate(names) if name == wanted]


def fit(evidence: Evidence, fold: int | None = None, without: str = "") -> Coefficients:
    """Leaves a fold of voices out, and one kind of evidence."""
    kept, crowded = evidence.folds != fold, evidence.clip_crowded[evidence.clips]
    gaps, hesitations = evidence.gaps, evidence.hesitations
    # Beside other words the command is still right, but the exam does not say which phrase it is.
    word = evidence.words.fit(kept & ~crowded, _columns(WORD_COLUMNS, without))
    credible = evidence.words.log_chances(word) > np.log(0.5)
    only = np.bincount(evidence.clips, credible)[evidence.clips] == 1
    # Words that came after the end-point left no evidence, and would only blur the rest.
    amounts = gaps.rows[:, _columns(2 * GAP_COLUMNS, "gap amount")].sum(1)
    heard = np.bincount(gaps.groups, amounts) > 0
    used = kept & credible & np.where(crowded, only & heard, evidence.words.labels)
    gap = gaps.fit(used & ~hesitations.labels, _columns(2 * GAP_COLUMNS, without))
    in_doubt = hesitations.rows @ gap[: len(GAP_COLUMNS)] < IN_DOUBT
    used &= in_doubt & (crowded | hesitations.labels)
    return Coefficients(word, gap, hesitations.fit(used, _columns(GAP_COLUMNS, without)))


def in_bits(coefficients: Coefficients) -> dict[str, dict[str, int]]:
    def named(names: Sequence[str], nats: Reals) -> dict[str, int]:
        steps = np.rint(nats * BIT / np.log(2)).clip(-32767, 32767)
        return {name: int(step) for name, step in zip(names, steps, strict=True)}

    word, gap, hesitation = coefficients
    alone = word[: len(WORD_EVIDENCE)]
    in_phrases = np.append(alone, word[-1])
    in_phrases[IN_PHRASES] += word[len(alone) : -1]
    before, after = np.split(gap, 2)
    return {
        "word": named(WORD_EVIDENCE, alone),
        "phrase": named([*WORD_EVIDENCE, "inner"], in_phrases),
        "before": named(GAP_EVIDENCE, before),
        "hesitation": named(GAP_EVIDENCE, hesitation),
        "after": named(GAP_EVIDENCE, np.r_[before[0] + after[0], after[1:]]),
    }


def _log_confidences(evidence: Evidence, coefficients: Coefficients) -> Reals:
    before, after = np.split(evidence.gaps.rows, 2, axis=1)
    odds = evidence.gaps.rows @ coefficients.gap
    odds = np.where(after.any(1), odds, np.maximum(odds, before @ coefficients.hesitation))
    alone = evidence.gaps.pooled(log_expit(odds))[0]
    return evidence.words.log_chances(coefficients.word) + alone


def left_out(evidence: Evidence, without: str = "") -> Reals:
    """Each phrase's confidence, under weights that were fitted on other voices."""
    logs = np.zeros(len(evidence.folds))
    for fold in np.unique(evidence.folds):
        own = evidence.folds == fold
        logs[own] = _log_confidences(evidence, fit(evidence, fold, without))[own]
    return np.exp(logs)


def clip_scores(evidence: Evidence, confidences: Reals) -> tuple[Reals, Reals]:
    """By clip: the confidence of its right phrase, and of its surest wrong one."""
    right, wrong = np.zeros((2, len(evidence.clip_parts)))
    labels = evidence.words.labels
    np.maximum.at(right, evidence.clips[labels], confidences[labels])
    np.maximum.at(wrong, evidence.clips[~labels], confidences[~labels])
    return right, wrong


def summary(evidence: Evidence, confidences: Reals, threshold: float) -> dict[str, str]:
    """By part: % missed, taken for another, and of others accepted; or false alarms an hour."""
    right, wrong = clip_scores(evidence, confidences)
    rows = {}
    for name in dict.fromkeys(evidence.clip_parts):
        own = evidence.clip_parts == name
        said = own & evidence.clip_commands
        figures = (
            right[said] < threshold,
            wrong[said] >= threshold,
            wrong[own & ~said] >= threshold,
        )
        rows[str(name)] = " / ".join(f"{100 * x.mean():.1f}" if len(x) else "–" for x in figures)
        if name == TALK:
            alarms = (own[evidence.clips] & (confidences >= threshold)).sum()
            rows[TALK] = f"{alarms / evidence.clip_hours[own].sum():.1f} an hour"
    return rows
