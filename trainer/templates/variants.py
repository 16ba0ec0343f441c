"""What phrases and noisy takes add to a word's template: they move it, or give it a second one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from sayso.runtime.stages import Columns

from ..arrays import Floats, Indices, quantised, sum_by_label, unit_rows
from ..frontend.systems import Projection
from .matching import Template
from .segmentation import PRIOR_TAKES
from .utterances import UtteranceExamples

MIN_STATES = 2
SHORTER = 0.8  # a form with less than this share of the states differs...
UNLIKE = 0.95  # ...as does one whose states have a lower mean correlation
SHORT_PIECE = 0.1  # the quantile of the pieces' lengths that a template must still fit


@dataclass(frozen=True)
class Pieces:
    """The frames of one word in the examples of some utterances, in order."""

    features: Columns
    states: Indices  # of the word's first template
    pieces: Indices  # which saying of the word, from 0
    examples: Indices  # which example of a saying, from 0 and over all of them
    frames: Indices  # by saying: its length as it was recorded


def pieces_by_word(
    source: UtteranceExamples, projection: Projection, rate: int, states: Sequence[Indices]
) -> dict[int, Pieces]:
    """`states` are each word's, in the layout."""
    labelled = source.every()
    examples = labelled.examples
    features = projection.features(
        projection.system.observe(examples.portrait, examples.bounds, rate)
    )
    words = np.where(labelled.pieces < 0, -1, source.piece_words[labelled.pieces])
    sayings = examples.frame_examples() * len(source.piece_words) + labelled.pieces
    found = {}
    for word in np.unique(words[words >= 0]):
        own = np.flatnonzero(words == word)
        numbers, pieces = np.unique(labelled.pieces[own], return_inverse=True)
        found[int(word)] = Pieces(
            features[own],
            (labelled.states[own, None] == states[word]).argmax(1),
            pieces,
            np.unique(sayings[own], return_inverse=True)[1],
            source.piece_frames[numbers],
        )
    return found


def with_variant(
    template: Template, pieces: Pieces, frames_per_state: float, may_add: bool
) -> list[Template]:
    """The template, and another if the pieces differ from it; else it takes them in."""
    count = len(template.states)
    fitted = min(
        np.median(pieces.frames) / frames_per_state, np.quantile(pieces.frames, SHORT_PIECE)
    )
    fewer = max(round(fitted), MIN_STATES)
    if may_add and fewer < SHORTER * count:
        variant = _blend(template, pieces, _even_states(pieces.examples, fewer), fewer)
        frames = max(round(np.median(pieces.frames)), fewer)
        return [template, replace(variant, usual_frames=frames, tail=0, may_pause=False)]
    variant = blended(template, pieces)
    likeness = np.vecdot(unit_rows(variant.states), unit_rows(template.states)).mean()
    return [template, variant] if may_add and likeness < UNLIKE else [variant]


def blended(template: Template, pieces: Pieces) -> Template:
    return _blend(template, pieces, pieces.states, len(template.states))


def _even_states(examples: Indices, count: int) -> Indices:
    lengths = np.bincount(examples)
    places = np.arange(len(examples)) - (np.cumsum(lengths) - lengths)[examples]
    return np.asarray((places + 0.5) / lengths[examples] * count, np.intp)


def _blend(template: Template, pieces: Pieces, path: Indices, count: int) -> Template:
    """Each state is the mean of the pieces and of the first template's states in their place."""
    assert template.expected is not None
    vectors, expected = unit_rows(template.states), template.expected
    if count != len(vectors):
        spread = np.eye(len(vectors), dtype=np.float32)
        even = spread[((np.arange(count) + 0.5) * len(vectors) / count).astype(np.intp)]
        shares = sum_by_label(spread[pieces.states], path, count) + even
        shares /= shares.sum(1, keepdims=True)
        vectors, expected = unit_rows(shares @ vectors), shares @ expected

    owners = pieces.pieces[np.unique(pieces.examples, return_index=True)[1]]
    sums = sum_by_label(
        pieces.features.astype(np.float32), pieces.examples * count + path, len(owners) * count
    )
    means = unit_rows(sums).reshape(len(owners), count, -1)
    by_piece = sum_by_label(means.reshape(len(owners), -1), owners, len(pieces.frames))
    by_piece = unit_rows(by_piece.reshape(len(pieces.frames), count, -1))
    total = PRIOR_TAKES * vectors + by_piece.sum(0)
    # A piece would flatter a template that holds it, so each is compared with one that does not.
    similarities = np.vecdot(means, unit_rows(total - by_piece)[owners])
    return replace(
        template,
        states=quantised(total),
        expected=_expected(expected, similarities, means.any(2), len(pieces.frames)),
        takes=template.takes + len(pieces.frames),
    )


def _expected(prior: Floats, similarities: Floats, heard: ArrayLike, piece_count: int) -> Floats:
    """`similarities` and `heard` are by example and state."""
    medians = np.median(np.where(heard, similarities, prior), 0)
    return np.asarray(
        prior + (medians - prior) * piece_count / (piece_count + PRIOR_TAKES), np.float32
    )
