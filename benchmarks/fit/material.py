"""What the confidence is fitted on, all from the development split: vocabularies of 1 to 51 words,
of one to ten takes, of one voice and of many, as words and as phrases."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice

from benchmarks.data.clips import (
    as_clip,
    background_clips,
    in_noise,
    marked,
    noise_at,
    noisy_clips,
    over,
    padded,
    unwanted,
)
from benchmarks.data.corpus import DIGITS, NOISES, RATE, Corpus, Recording
from benchmarks.exams import (
    conditions,
    grid,
    in_use,
    listening,
    raised,
    speech_commands,
    strings,
    words,
)
from benchmarks.exams.conditions import CONDITIONS, TEST, TRAINING, Speaker
from benchmarks.exams.utterances import LONGEST_DIGIT_GAP, Utterances
from benchmarks.harness.trials import Clip, Enrolment, Trial
from sayso.runtime.audio import to_int16

TALK = "talk"
TALK_CLIPS = 8  # of about a minute, for each vocabulary
NOISE_SECONDS = 60  # with nobody speaking
OTHER_PACES = (2.6, 3.4)  # of a config's `fastest`
AROUND = (1.2, 0.8)  # seconds: more than the gaps reach, where the exams' clips have less
TALKER_DB = (12, 15, 18, 21, 15)  # below the word, in turn


@dataclass(frozen=True)
class Part:
    name: str
    clips: Callable[[], Sequence[Clip]]
    crowded: bool = False  # each clip is a command with other words beside it
    hesitant: bool = False  # each has an "uh" before its command


@dataclass(frozen=True)
class Case:
    enrolment: Enrolment
    voice: str  # cases of one voice are left out together
    parts: Sequence[Part]
    always: bool = False  # feature systems other than the default's get only these
    fastest: float | None = None  # in place of the preset's, since it sets the states' length


def _talk(corpus: Corpus, turn: int) -> Part:
    def clips() -> list[Clip]:
        every = background_clips(corpus)
        noise = noise_at(corpus, turn, RATE)[: NOISE_SECONDS * RATE]
        talk = [every[(turn * TALK_CLIPS + n) % len(every)] for n in range(TALK_CLIPS)]
        return [*talk, Clip(to_int16(noise), RATE)]

    return Part(TALK, clips)


def _in_conditions(corpus: Corpus, speaker: Speaker, prefix: str = "") -> list[Part]:
    """Each condition gets other takes."""
    return [
        Part(
            prefix + name, partial(conditions.clips_of, corpus, speaker, name, TEST[turn % 2 :: 2])
        )
        for turn, name in enumerate(CONDITIONS)
    ]


def _in_the_open(corpus: Corpus, speaker: Speaker) -> list[Part]:
    """As a microphone that stays on hears it."""

    def clips(takes: Sequence[int], snr: float, talker: bool) -> list[Clip]:
        said = [padded(word, *AROUND) for word in speaker.recordings(takes)]
        if talker:
            said = [over(corpus.reader(), n, w, TALKER_DB[n % 5]) for n, w in enumerate(said)]
        heard = (as_clip(in_noise(corpus, turn, word, snr)) for turn, word in enumerate(said))
        return marked(heard, speaker.commands, speaker.twins)

    return [
        Part("long noise", partial(clips, TEST[:3], 10, talker=False)),
        Part("long talker", partial(clips, TEST[3:6], 30, talker=True)),
    ]


def _beside_words(corpus: Corpus, speaker: Speaker) -> list[Part]:
    def clips(make: Callable[[Utterances], list[Clip]]) -> list[Clip]:
        quiet, noisy = (make(Utterances(corpus, speaker, snr)) for snr in (30, 10))
        return quiet[::3] + noisy[1::3]

    return [
        Part("after other words", partial(clips, Utterances.after_other_words), crowded=True),
        Part("before other words", partial(clips, Utterances.before_other_words), crowded=True),
        Part("beside a talker", partial(clips, Utterances.beside_a_talker)),
        Part("after a hesitation", partial(clips, Utterances.after_a_hesitation), hesitant=True),
    ]


def _own_voice(corpus: Corpus) -> Iterator[Case]:
    arabic, mandarin = conditions.arabic_speakers(corpus), conditions.mandarin_speakers(corpus)
    for speakers in (arabic, mandarin):
        for turn, speaker in enumerate(speakers[:8]):
            parts = [*_in_conditions(corpus, speaker), *_beside_words(corpus, speaker)]
            parts += _in_the_open(corpus, speaker)
            name = speaker.enrolment.name
            yield Case(speaker.enrolment, name, [*parts, _talk(corpus, turn)], always=turn < 2)
            if turn < len(OTHER_PACES):
                same = parts[: len(CONDITIONS)]
                yield Case(speaker.enrolment, name, same, turn == 0, OTHER_PACES[turn])
    every = corpus.arabic_words
    variants = {
        "one take": (every[1::2], TRAINING[:1]),
        "one word": (every[5:6], TRAINING),
        "three words": (every[2:9:3], TRAINING),
        "32 words": ([word for n, word in enumerate(every) if n % 5], TRAINING[:2]),
    }
    for turn, (name, speaker) in enumerate(zip(corpus.arabic_speakers, arabic, strict=True)):
        label, (commands, takes) = list(variants.items())[turn % len(variants)]
        enrolment = Enrolment(f"{label} {name}", partial(corpus.arabic, name, takes, commands))
        changed = replace(speaker, commands=commands)
        parts = [Part(label, part.clips) for part in _in_conditions(corpus, changed)[:4]]
        yield Case(enrolment, speaker.enrolment.name, [*parts, _talk(corpus, turn)], turn < 2)


def _on_site(corpus: Corpus) -> Iterator[Case]:
    speakers = conditions.arabic_speakers(corpus)[2:] + conditions.mandarin_speakers(corpus)[3:6]
    for turn, (speaker, setting) in enumerate(zip(speakers, cycle(in_use.SETTINGS))):
        place = in_use.Place(corpus, speaker, (turn + turn // len(NOISES)) % len(NOISES), setting)
        quiet = partial(conditions.clips_of, corpus, speaker, "quiet", in_use.LATER)
        parts = [Part("in use", place.clips), Part("in use, quiet", quiet)]
        yield Case(place.enrolment(), speaker.enrolment.name, parts)


def _from_trials(name: str, trials: Sequence[Trial], voice: str, always: bool) -> Case:
    return Case(trials[0].enrolment, voice, [Part(name, trial.clips) for trial in trials], always)


def _short_words(corpus: Corpus) -> Iterator[Case]:
    def clips(speaker: str, commands: Sequence[str], snr: float) -> list[Clip]:
        return marked(noisy_clips(corpus, corpus.digits(speaker, words.DIGIT_TEST), snr), commands)

    def takes(speaker: str, commands: Sequence[str]) -> list[Recording]:
        return [r for r in corpus.digits(speaker, words.DIGIT_TRAINING) if r.text in commands]

    for turn, speaker in enumerate(corpus.digit_speakers):
        commands = DIGITS[:6] if turn else DIGITS[4:]
        enrolment = Enrolment(f"six digits {speaker}", partial(takes, speaker, commands))
        parts = [Part("digits", partial(clips, speaker, commands, snr)) for snr in (30, 10)]
        yield Case(enrolment, speaker, parts, always=True)
    for trial in islice(speech_commands.switches(corpus), 4):
        yield _from_trials("switches", [trial], trial.enrolment.name, always=False)


def _many_voices(corpus: Corpus) -> Iterator[Case]:
    def crew_takes(trained: Sequence[str]) -> list[Recording]:
        return [take for name in trained for take in corpus.arabic(name, [1], commands)]

    def crew_clips(tested: Sequence[str], snr: float) -> list[Clip]:
        said = [word for name in tested for word in corpus.arabic(name, TRAINING)]
        return marked(noisy_clips(corpus, said, snr), commands)

    def mandarin_takes() -> list[Recording]:
        said = (take for speaker in speakers[:6] for take in speaker.recordings([1]))
        return [take for take in said if take.text in speakers[0].commands]

    def wake_clips(trial: Trial) -> list[Clip]:
        others = [unwanted(as_clip(r)) for r in corpus.arabic(corpus.arabic_speakers[0], [1, 2])]
        return [*trial.clips(), *others]

    (any_voice,) = speech_commands.any_voice(corpus)
    parts = [Part("any voice", lambda: any_voice.clips()[::2]), _talk(corpus, 0)]
    yield Case(any_voice.enrolment, "any voice", parts, always=True)
    commands, (trained, tested) = corpus.arabic_words[::2], corpus.crews[0]
    parts = [Part("crew", partial(crew_clips, tested, snr)) for snr in (30, 10)]
    yield Case(Enrolment("half a crew", partial(crew_takes, trained)), "crew", parts, always=True)
    speakers = conditions.mandarin_speakers(corpus)
    parts = [
        Part("crew", partial(conditions.clips_of, corpus, speakers[n], "quiet")) for n in (6, 8)
    ]
    yield Case(Enrolment("a Mandarin crew", mandarin_takes), "Mandarin crew", parts, always=True)
    for trial in listening.wake(corpus):
        yield Case(trial.enrolment, "wake", [Part("wake", partial(wake_clips, trial))], True)


def _sentences(corpus: Corpus) -> Iterator[Case]:
    trials = list(raised.raised(corpus))
    for turn, actor in enumerate(corpus.actors):
        own = [trial for trial in trials if actor in trial.enrolment.name]
        for name in list(dict.fromkeys(t.enrolment.name for t in own))[: 2 if turn < 2 else 1]:
            same = [trial for trial in own if trial.enrolment.name == name]
            yield _from_trials("raised", same, f"actor {actor}", always=turn in (2, 3))


def _phrases(corpus: Corpus) -> Iterator[Case]:
    def five_digits(speaker: str) -> list[Clip]:
        said = strings.spliced_strings(corpus, speaker, (5,), LONGEST_DIGIT_GAP)
        return [unwanted(clip) for clip in noisy_clips(corpus, said, 20)]

    def as_phrases(trials: Sequence[Trial], name: str, voice: str, always: bool) -> Case:
        return _from_trials(name, [t for t in trials if voice in t.enrolment.name], voice, always)

    for turn, speaker in enumerate(corpus.digit_speakers):
        case = as_phrases(list(strings.four_digits(corpus)), "four digits", speaker, True)
        too_long = Part("five digits", partial(five_digits, speaker), crowded=True)
        yield replace(case, parts=[*case.parts, too_long, _talk(corpus, turn)])
        yield as_phrases(list(strings.phrases(corpus)), "any digits", speaker, False)
    yield _from_trials("real strings", list(strings.real_strings(corpus)), "an4", False)
    yield _from_trials("grid", list(grid.grid(corpus))[:2], "grid", False)


def cases(corpus: Corpus) -> list[Case]:
    assert corpus.split == "dev"
    sources = (_own_voice, _on_site, _short_words, _many_voices, _sentences, _phrases)
    return [case for source in sources for case in source(corpus)]
