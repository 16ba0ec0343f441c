"""Every exam by name, with the systems that sit it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from benchmarks.corpus import Corpus
from benchmarks.exams import listening, strings, words
from benchmarks.trials import Trial

PRESETS = ("default", "no-encoder", "tiny", "paper")
CLOSED_SET = (*PRESETS, "local-wake", "mean-template", "mfcc-dtw")


@dataclass(frozen=True)
class Exam:
    trials: Callable[[Corpus], Iterable[Trial]]
    systems: tuple[str, ...] = PRESETS


EXAMS = {
    "own-voice": Exam(words.own_voice, CLOSED_SET),
    "telephone": Exam(words.telephone, (*CLOSED_SET, "pocketsphinx")),
    "crew": Exam(words.crew, CLOSED_SET),
    "long-phrases": Exam(words.long_phrases, CLOSED_SET),
    "refusal": Exam(listening.refusal, (*PRESETS, "local-wake")),
    "long-stream": Exam(listening.long_stream, (*PRESETS, "local-wake")),
    "wake": Exam(listening.wake, (*PRESETS, "local-wake")),
    "phrases": Exam(strings.phrases, (*PRESETS, "pocketsphinx")),
    "phrases-listening": Exam(strings.phrases_listening),
    "four-digits": Exam(strings.four_digits),
    "real-strings": Exam(strings.real_strings, (*PRESETS, "pocketsphinx")),
}
