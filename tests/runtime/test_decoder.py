"""The search, lattice, end-pointer and verdict, on hand-made scores.

Every sound is its own axis, so a frame correlates fully with its state and with nothing else.
"""

from dataclasses import fields, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sayso
from sayso.runtime import stages
from sayso.runtime._core import ffi, lib
from sayso.runtime.parameters import BIT, GAP_EVIDENCE, WORD_EVIDENCE, Parameters
from sayso.trainer.arrays import quantised
from sayso.trainer.frontend.lda import fit_projection
from sayso.trainer.frontend.systems import SYSTEMS
from sayso.trainer.grammar.compiler import compile_grammar, word_list
from sayso.trainer.model.blob import model_blob
from sayso.trainer.templates.matching import Fillers, Template, templates_table

SOUNDS = ".?abcdefghijklmnopqrstuvwxyz0123456789"  # noise, other speech, and the words'
AXES = quantised(np.eye(48))
LAG = SYSTEMS["projection"].lag
LOUD, FAINT, QUIET = 150, 110, 100  # levels
WORDS = {"go": "abcd", "no": "ebcd", "up": "fghi", "up left": "fghijklmnopq", "one": "rstu"}
PARAMETERS = Parameters(noise_share=96, filler_share=32, link_count=64).weighted(
    {
        "word": {"bias": -24 * BIT, "similarity": 32 * BIT},
        "phrase": {"bias": -24 * BIT, "similarity": 32 * BIT},
        "before": {"bias": 10 * BIT, "speech": -40 * BIT},
        "hesitation": {"bias": -16 * BIT},
        "after": {"bias": 10 * BIT, "speech": -40 * BIT},
    }
)
PAUSE = "." * 70
ACCEPTED, NOT_ALONE = lib.SAYSO_ACCEPTED, lib.SAYSO_REFUSED_NOT_ALONE


def vectors(sounds):
    return AXES[[SOUNDS.index(sound) for sound in sounds.replace("!", "?")]]


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    projection = fit_projection(SYSTEMS["projection"], 16000, 48, None)

    def model_of(rule=None, spot=(), words=WORDS, **changes):
        names, path = sorted(words), tmp_path_factory.mktemp("grammar") / "g.jsgf"
        path.write_text(f"public <rule> = {rule};")
        templates = [
            Template(n, vectors(words[name]), 2 * len(words[name]), may_pause=True)
            for n, name in enumerate(names)
        ]
        templates = [replace(each, expected=np.ones(len(each.states))) for each in templates]
        table = templates_table(templates, Fillers(vectors("." * 8), vectors("?" * 8)))
        network = compile_grammar(path, names) if rule else word_list(names)
        spotted = {names.index(name) for name in spot}
        parameters = replace(PARAMETERS, **changes)
        return sayso.Model(
            model_blob(projection, 16000, table, names, network, spotted, parameters, {})
        )

    return model_of


def slowly(*words):
    return "".join(2 * sound for word in words for sound in WORDS.get(word, word))


def decode(model, sounds, **options):
    """ "!" is other speech, far away."""
    levels = [QUIET if s == "." else FAINT if s == "!" else LOUD for s in sounds + "." * LAG]
    measures = np.uint8([(level, 40 * (level > QUIET)) for level in levels[LAG:]])
    recognizer = sayso.Recognizer(model, **options)
    return stages.decode(
        recognizer.core, vectors(sounds), measures, stages.bounds_of([len(sounds)])
    )


def named(model, words):
    return [model.words[number] for number in words["word"]]


def accepted(model, sounds, **options):
    words = decode(model, sounds, **options)
    return named(model, words[words["verdict"] == ACCEPTED])


def test_python_and_the_core_name_the_same_parameters():
    in_core = [name for name, _ in ffi.typeof("sayso_parameters").fields]
    assert [field.name for field in fields(Parameters)] == in_core


def test_a_word_its_times_and_its_evidence(build):
    model = build()
    (word,) = decode(model, PAUSE + slowly("go") + PAUSE)
    assert (model.words[word["word"]], model.words[word["competitor"]]) == ("go", "no")
    assert (word["start"], word["end"], word["verdict"]) == (70, 78, ACCEPTED)
    assert word["total"] == 8 * 126 - PARAMETERS.word_cost
    evidence = dict(zip(WORD_EVIDENCE, word["evidence"] / 256, strict=True))
    assert evidence["similarity"] == pytest.approx(1, abs=0.02)
    assert (evidence["squeeze"], evidence["stretch"]) == (0, 0)
    assert evidence["margin"] == pytest.approx(2 / 8, abs=0.01)  # "no" lacks two frames of eight


def test_the_second_pass_finds_the_one_wrong_sound(build):
    right, wrong = (
        dict(zip(WORD_EVIDENCE, decode(build(), PAUSE + slowly(said))[0]["evidence"], strict=True))
        for said in ("fghijklmnopq", "fghijk99nopq")
    )
    assert right["mismatch"] < 4 and wrong["mismatch"] > 240
    assert wrong["similarity"] < 0.9 * right["similarity"]


def test_the_second_pass_finds_a_sound_too_many(build):
    right, wrong = (
        dict(zip(WORD_EVIDENCE, decode(build(), PAUSE + said)[0]["evidence"], strict=True))
        for said in (slowly("fghijklmnopq"), slowly("fghijk") + "kkk999" + slowly("lmnopq"))
    )
    assert wrong["inserted"] > 2 * right["inserted"] > 0


@pytest.mark.parametrize("faint", [2, 8])
def test_a_resting_search_still_finds_a_start_that_sounds_like_noise(build, faint):
    words, sounds = {"soft": "." * (faint // 2) + "abcd"}, PAUSE + slowly("abcd") + PAUSE
    resting, awake = (decode(build(words=words, wake_level=level), sounds) for level in (70, 0))
    assert resting[["end", "ended", "total"]] == awake[["end", "ended", "total"]]
    assert resting["verdict"].tolist() == [ACCEPTED]


def test_the_search_does_rest(build):
    assert len(decode(build(wake_level=127), PAUSE + slowly("go") + PAUSE)) == 0


@pytest.mark.parametrize("odds", [-5, -1.3, 0, 0.6, 2, 7])
def test_the_confidence_is_the_logistic_of_each_word_times_that_of_the_worst_gap(build, odds):
    weights = {
        "word": {},
        "phrase": {"bias": round(odds * BIT), "inner": BIT},
        "before": {"bias": -BIT},
        "hesitation": {"bias": 5 * BIT},
        "after": {"bias": 3 * BIT},
    }
    model = build("go up one", **vars(PARAMETERS.weighted(weights)))
    last = decode(model, PAUSE + slowly("go", "up", "one") + PAUSE)[-1]
    expected = (1 + 2**-odds) ** -2 / (1 + 2 ** (-odds - 1)) * 8 / 9
    assert last["confidence_q12"] / 4096 == pytest.approx(expected, abs=0.003)


def test_a_new_word_leaves_the_others_scores_as_they_were(build):
    sounds = PAUSE + slowly("abc9") + PAUSE
    few, more = (decode(build(words=w), sounds) for w in ({"go": "abcd"}, WORDS))
    assert few["total"].tolist() == more["total"].tolist() != []


def test_words_that_tie_both_reach_the_lattice(build):
    model = build("(go up) | (no one)")
    for second, phrase in (("up", ["go", "up"]), ("one", ["no", "one"])):
        assert named(model, decode(model, PAUSE + slowly("9bcd", second) + PAUSE)) == phrase


def test_a_weight_settles_a_tie(build):
    for rule, word in (("/9/ go | /1/ no", "go"), ("/1/ go | /9/ no", "no")):
        assert named(build(rule), decode(build(rule), PAUSE + slowly("9bcd") + PAUSE)) == [word]


@pytest.mark.parametrize(
    ("rule", "said", "wait"),
    [
        (None, ["go"], "closed_wait"),
        (None, ["up"], "open_wait"),  # it could become "up left"
        ("go one", ["go", "one"], "phrase_wait"),
        ("go [one]", ["go"], "open_wait"),
        ("go one", ["go"], "longest_pause"),
    ],
)
def test_the_wait_follows_the_grammar_and_not_the_sensitivity(build, rule, said, wait):
    model = build(rule, words=WORDS | {"up": "fghijk"})
    sounds = PAUSE + slowly(*said).replace("ii", "iijjkk") + PAUSE
    for sensitivity in (0, 1):
        last = decode(model, sounds, sensitivity=sensitivity)[-1]
        assert last["ended"] - last["end"] == getattr(PARAMETERS, wait)


def test_one_who_pauses_gets_a_wait_as_long(build):
    model, gap = build("one one one"), "." * 35
    last = decode(model, PAUSE + gap.join([slowly("one")] * 3) + PAUSE)[-1]
    assert last["verdict"] == ACCEPTED and last["ended"] - last["end"] > 35
    assert accepted(model, PAUSE + gap.join([slowly("one")] * 4) + PAUSE) == []


def test_a_shorter_command_does_not_fire_in_the_pause_of_a_longer(build):
    model = build(words=WORDS | {"up": "fghijk"})
    assert accepted(model, PAUSE + slowly("fghijk") + "." * 25 + slowly("lmnopq") + PAUSE) == [
        "up left"
    ]


def test_nor_if_a_distant_talker_fills_that_pause(build):
    model = build(words=WORDS | {"up": "fghijk"})
    pause = "." * 8 + "!" * 14 + "." * 5
    assert "up" not in accepted(model, PAUSE + slowly("fghijk") + pause + slowly("lmnopq") + PAUSE)


def test_a_hesitation_is_excused_only_before_a_command(build):
    model = build(
        hesitation_weights=(-8 * BIT, *(16 * BIT * (n == "steadiness") for n in GAP_EVIDENCE[1:]))
    )
    uh, words = "9" * 16, slowly("98769876")
    assert accepted(model, PAUSE + uh + slowly("go") + PAUSE) == ["go"]
    assert accepted(model, PAUSE + words + slowly("go") + PAUSE) == []
    assert accepted(model, PAUSE + slowly("go") + uh + PAUSE) == []


@pytest.mark.parametrize("mode", ["continuous", "push-to-talk"])
@pytest.mark.parametrize("said", [["?????", "go"], ["go", "?????"], ["rs99", "go"]])
def test_other_speech_beside_a_command_refuses_it(build, said, mode):
    words = decode(build(), PAUSE + slowly(*said) + PAUSE, mode=mode)
    assert NOT_ALONE in words["verdict"] and ACCEPTED not in words["verdict"]


def test_speech_that_is_far_below_the_command_or_long_before_it_does_not(build):
    far = "!" * 12
    assert accepted(build(), PAUSE + far + slowly("go") + far + PAUSE) == ["go"]
    assert accepted(build(), slowly("?????") + "." * 40 + slowly("go") + PAUSE) == ["go"]


def test_commands_back_to_back_count_only_if_all_are_commands(build):
    assert accepted(build(), PAUSE + slowly("go", "one", "go") + PAUSE) == ["go", "one", "go"]
    assert accepted(build(), PAUSE + slowly("go", "????", "one") + PAUSE) == []


def test_commands_back_to_back_share_the_confidence_of_the_least_sure(build):
    model = build(word_weights=(2 * BIT,))
    words = decode(model, PAUSE + slowly("go", "one", "go") + PAUSE)
    assert (words["confidence_q12"] / 4096).tolist() == pytest.approx([0.8] * 3, abs=0.005)


def test_a_spotted_command_is_found_inside_speech_and_at_once(build):
    model = build(spot=["one"])
    words = decode(model, slowly("?????", "one", "?" * 30, "go", "???") + PAUSE)
    (found,) = words[words["verdict"] == ACCEPTED]
    assert model.words[found["word"]] == "one" and found["ended"] - found["end"] <= 4


def test_a_poor_match_does_not_cut_off_the_word_that_begins_in_it(build):
    model = build(spot=["long"], words={"long": "abcdefgh"})
    for lead in range(4, 24):  # noise in which the template can be got through, badly
        sounds = "." * lead + "".join(6 * sound for sound in "abcdefgh") + PAUSE
        assert accepted(model, sounds) == ["long"]


def test_an_incomplete_phrase_is_refused_for_the_grammar(build):
    assert decode(build("go one up"), PAUSE + slowly("go", "one") + PAUSE)["verdict"][-1] == (
        lib.SAYSO_REFUSED_GRAMMAR
    )


def test_a_held_sound_is_steady_and_words_are_not(build):
    held, words = (
        dict(
            zip(GAP_EVIDENCE, decode(build(), PAUSE + s + slowly("go"))[-1]["before"], strict=True)
        )
        for s in ("9" * 16, slowly("98769876"))
    )
    assert held["steadiness"] > 230 and words["steadiness"] == 0


def test_a_word_longer_than_the_history_is_not_accepted(build):
    model = build(dwell_limit=127, history_frames=64)
    assert accepted(model, PAUSE + "".join(12 * sound for sound in "abcd") + PAUSE) == ["go"]
    assert accepted(model, PAUSE + "".join(20 * sound for sound in "abcd") + PAUSE) == []


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    said=st.lists(st.sampled_from(["go", "no", "one", "up"]), min_size=1, max_size=24),
    tokens=st.sampled_from([16, 200]),
)
def test_any_string_of_words_comes_back_whatever_the_active_set(build, said, tokens):
    model = build("(go | no | one | up)+", token_count=tokens)
    words = decode(model, PAUSE + slowly(*said) + PAUSE)
    assert named(model, words) == said and words["verdict"][-1] == ACCEPTED
