"""A vocabulary of 200 words: 53 real ones from the three data sets, and 147 spoken by eSpeak NG."""

import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.cache import cached
from benchmarks.corpus import WAKE_PHRASES, Corpus, Recording
from benchmarks.exams.words import at_each_snr
from benchmarks.signals import Samples, word_span
from benchmarks.trials import Enrolment, Trial
from sayso.runtime.audio import read_audio, resample

TWO_HUNDRED = "200 words"
RATE = 16000
# Take: words a minute and pitch.
DELIVERIES = {1: (150, 45), 2: (170, 55), 3: (135, 38), 4: (160, 60), 5: (142, 50)}
SYNTHETIC_WORDS = Path(__file__).with_name("synthetic_words.txt").read_text().split()


def _synthetic(word: str, take: int) -> Recording:
    speed, pitch = DELIVERIES[take]
    command = ["espeak-ng", "-v", "en-us", "-s", str(speed), "-p", str(pitch), word]

    def speak() -> Samples:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "word.wav"
            subprocess.run([*command, "-w", path], check=True)
            return np.pad(resample(*read_audio(path), RATE), RATE // 5)

    samples = cached("synthetic", command, speak)
    return Recording((word,), "espeak", take, samples, RATE, word_span(samples, RATE, 0.3))


def _recordings(corpus: Corpus, takes: Sequence[int]) -> list[Recording]:
    arabic = corpus.arabic(corpus.arabic_speakers[0], takes)
    return [
        *(replace(r, words=(f"arabic {r.text}",)) for r in arabic),
        *(r.at_rate(RATE) for r in corpus.digits(corpus.digit_speakers[0], takes)),
        *(corpus.wake(phrase)[take - 1] for phrase in WAKE_PHRASES for take in takes),
        *(_synthetic(word, take) for word in SYNTHETIC_WORDS for take in takes),
    ]


def two_hundred_words(corpus: Corpus) -> Enrolment:
    return Enrolment(TWO_HUNDRED, partial(_recordings, corpus, (1, 2, 3)), timed=True)


def large_vocabulary(corpus: Corpus) -> Iterator[Trial]:
    return at_each_snr(corpus, two_hundred_words(corpus), partial(_recordings, corpus, (4, 5)))
