"""Measures the emulated boards, prints the tables, and with --docs writes them into the manual."""

import argparse
import functools
import logging
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np

from benchmarks.data.clips import padded, stream
from benchmarks.data.corpus import DEFAULT_FOLDER, Corpus, Recording
from benchmarks.device import microphone, power_cuts, trace
from benchmarks.device.footprint import Footprint, core_footprint, tool
from benchmarks.device.measure import (
    awkward_audio,
    build_counter,
    count_frames,
    per_second,
    worst_second,
)
from benchmarks.exams.large import two_hundred_words
from benchmarks.exams.words import DIGIT_TEST, own_digits, own_takes, own_tests
from benchmarks.harness.cache import CHECKOUT, cached
from benchmarks.harness.trials import Enrolment
from benchmarks.publish.page import fill_page
from benchmarks.publish.tables import markdown
from benchmarks.systems import presets
from sayso import Model
from sayso.firmware_bridge.boards import BOARDS
from sayso.firmware_bridge.build import COMPILER, build_firmware
from sayso.firmware_bridge.device import Device, Samples
from sayso.firmware_bridge.fit import assess
from sayso.firmware_bridge.renode import MICROPHONE_RATE, Renode
from sayso.firmware_bridge.teaching import teach
from sayso.runtime.audio import to_int16

SNR = 10
STREAM_WORDS = 12
TRACED_SECONDS = 2.4
CLIPS, LISTENING_SECONDS, EMULATION_SPEED = 200, 600, 15
UPLOAD_STRIDE = 8  # a restart costs a tenth of a second, and an upload has thousands of operations
FAST_M4, M0_PLUS = ("-mcpu=cortex-m4", "-O2"), ("-mcpu=cortex-m0plus", "-Os")
PARTS = ("budgets", "stages", "microphone", "power")


@dataclass(frozen=True)
class Case:
    title: str
    board: str
    config: str
    enrolment: Enrolment
    tests: Callable[[], list[Recording]]
    # Budgets; a kilobyte is 1,000 bytes.
    instructions: int
    ram: int | None = None
    flash: int | None = None
    code: int | None = None

    @functools.cached_property
    def model(self) -> Model:
        print(f"Training: {self.title}", file=sys.stderr)
        key = presets.version(self.config), self.enrolment.name
        return Model(cached("device", key, lambda: presets.train(self.enrolment, self.config).blob))

    def said(self, count: int, rate: int) -> list[Recording]:
        tests = self.tests()
        return [tests[i * len(tests) // count].at_rate(rate) for i in range(count)]


def cases(corpus: Corpus) -> list[Case]:
    """Cost grows with the words' length, so each is of the slowest speaker."""

    def slowest(speakers: Sequence[str], enrol: Callable[[Corpus, str], Enrolment]) -> str:
        return max(speakers, key=lambda s: sum(len(t.speech) for t in enrol(corpus, s).takes))

    speaker = slowest(corpus.arabic_speakers, own_takes)
    caller = slowest(corpus.digit_speakers, own_digits)
    forty = own_takes(corpus, speaker), own_tests(corpus, speaker)
    many = two_hundred_words(corpus), own_tests(corpus, corpus.arabic_speakers[0])
    ten = own_digits(corpus, caller), functools.partial(corpus.digits, caller, DIGIT_TEST)
    return [
        Case(
            "`default`, 40 words",
            "cortex-m4",
            "default",
            *forty,
            6_500_000,
            24_000,
            200_000,
            24_000,
        ),
        Case("`large`, 40 words", "cortex-m4", "large", *forty, 25_000_000, 48_000, 380_000),
        Case("`default`, 200 words", "cortex-m4", "default", *many, 9_000_000),
        Case("`tiny`, 10 words", "microbit", "tiny", *ten, 4_800_000, 8_000, 20_000, 15_000),
    ]


def against(measured: int, budget: int | None) -> str:
    if budget is None:
        return f"{measured:,}"
    return f"{measured:,} ({'' if measured <= budget else '**missed:** '}{budget:,})"


@dataclass(frozen=True)
class Bench:
    corpus: Corpus
    root: Path

    @functools.cache  # noqa: B019 - there is one, for the whole run
    def counter(self, flags: tuple[str, ...]) -> Path:
        return build_counter(flags, Path(mkdtemp(dir=self.root)))

    @functools.cache  # noqa: B019
    def footprint(self, board: str) -> Footprint:
        return core_footprint(BOARDS[board], Path(mkdtemp(dir=self.root)))

    def speech(self, case: Case, count: int, rate: int) -> Samples:
        return stream(self.corpus, case.said(count, rate), SNR).samples

    def budgets(self, case: Case) -> dict[str, str]:
        model, flags, core = case.model, BOARDS[case.board].flags, self.footprint(case.board)
        speech = self.speech(case, STREAM_WORDS, model.sample_rate)
        words = [to_int16(take.speech) for take in case.said(STREAM_WORDS, model.sample_rate)]
        awkward = awkward_audio(words, model.sample_rate)
        usual, hard = (count_frames(self.counter(flags), model, a) for a in (speech, awkward))

        def built_with(other: tuple[str, ...]) -> str:
            return f"{per_second(count_frames(self.counter(other), model, speech), model):,}"

        fit, on_m4 = assess(model), case.board == "cortex-m4"
        return {
            "Board": case.board,
            "Feature system": f"`{model.features}`",
            "Instructions a second": against(per_second(usual, model), case.instructions),
            "in the worst second": f"{max(worst_second(each, model) for each in (usual, hard)):,}",
            "in the worst frame": f"{max(usual.max(), hard.max()):,.0f}",
            "`inspect` states": f"{fit.cortex_m4 if on_m4 else fit.cortex_m0:,}",
            "On an M4 with `-O2`": built_with(FAST_M4),
            "On an M0+ with `-Os`": built_with(M0_PLUS),
            "`inspect` states for an M0+": f"{fit.cortex_m0:,}",
            "RAM with stack, bytes": against(
                model.info.workspace_bytes + core.stack_bytes, case.ram
            ),
            "of which the core's worst stack": f"{core.stack_bytes:,}",
            "Core code, bytes": against(core.code_bytes, case.code),
            "Model, bytes": against(model.info.size, case.flash),
        }

    def stages(self, case: Case) -> dict[str, str]:
        rate = case.model.sample_rate
        said = self.speech(case, 1, rate)
        one_command = np.resize(said, max(len(said), round(TRACED_SECONDS * rate)))
        counts = trace.by_stage(self.counter(BOARDS[case.board].flags), case.model, one_command)
        return {stage: f"{count:,}" for stage, count in counts.items()}

    @functools.cached_property
    def xiao(self) -> Path:
        return build_firmware(BOARDS["xiao"], Path(mkdtemp(dir=self.root)))

    def listen(self, case: Case) -> dict[str, str]:
        audio = self.speech(case, CLIPS, MICROPHONE_RATE)
        seconds = max(LISTENING_SECONDS, len(audio) / MICROPHONE_RATE + 5)
        chip = Renode(BOARDS["xiao"], self.xiao, speed=EMULATION_SPEED)
        with chip, Device(chip.port) as device:
            device.load(case.model)
            chip.reset(audio)
            heard = microphone.compare(device, case.model, audio, seconds)
            return _listening(heard, device.info().instructions_per_second or 0)

    def cut_power(self, case: Case) -> str:
        """The upload replaces the model with itself and what it learned."""
        takes = [take for take in case.tests() if take.text == case.tests()[0].text][:5]
        audio = np.concatenate(
            [to_int16(padded(t.at_rate(MICROPHONE_RATE), 1, 1).samples) for t in takes]
        )
        chip, rows = Renode(BOARDS["xiao"], self.xiao, audio, EMULATION_SPEED), []
        with chip, Device(chip.port) as device:
            device.load(case.model)
            changes: list[tuple[str, Callable[[], object], int]] = [
                ("A lesson", lambda: teach(device, takes[0].text, 1, False, lambda _: None), 1),
                ("An upload", lambda: device.load(device.pull()), UPLOAD_STRIDE),
            ]
            for title, change, stride in changes:
                old = power_cuts.state_of(device)
                states = power_cuts.states_after_cuts(chip, device, change, stride)
                counts = states.count(old), states.count(states[-1]) * (states[-1] != old)
                figures = len(states), *counts, len(states) - sum(counts)
                rows.append([title, f"1 in {stride}" if stride > 1 else "all", *map(str, figures)])
        header = ["Cut during", "Operations", "Cuts", "Old state", "New state", "Neither"]
        return markdown(header, rows)


def _listening(heard: microphone.Comparison, instructions: int) -> dict[str, str]:
    same = sum(a == b for a, b in zip(heard.on_board, heard.on_workstation, strict=False))
    return {
        "Clips, played round and round": str(CLIPS),
        "Seconds": f"{heard.seconds:.0f}",
        "Events on the workstation, near misses too": str(len(heard.on_workstation)),
        "Events on the board": str(len(heard.on_board)),
        "Identical, in every field": str(same),
        "Overruns": str(heard.overruns),
        "Recogniser's share of 64 million instructions a second": f"{instructions / 640_000:.0f} %",
    }


def _table(corner: str, chosen: Sequence[Case], columns: Sequence[dict[str, str]]) -> str:
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return markdown([corner, *(case.title for case in chosen)], rows)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.device", description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER, help="the public recordings")
    parser.add_argument("--split", choices=("dev", "report"), default="report")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--cases", nargs="+", type=int, default=range(4), help="columns, from 0")
    parser.add_argument("--docs", action="store_true", help="update docs/device.md")
    options = parser.parse_args()
    logging.getLogger("sayso").setLevel(logging.ERROR)  # advice on the takes
    corpus = Corpus(options.split, options.data)
    chosen = [case for number, case in enumerate(cases(corpus)) if number in options.cases]
    commit = tool("git", "-C", CHECKOUT, "rev-parse", "--short", "HEAD").strip()
    version = tool(COMPILER, "-dumpversion").strip()
    blocks = {"run": f"Measured at commit `{commit}`, with {COMPILER} {version}."}
    with TemporaryDirectory() as folder:
        bench = Bench(corpus, Path(folder))
        for part in options.parts:
            if part == "microphone":
                listened = [case for case in chosen if "200" not in case.title]
                blocks[part] = _table("", listened, [bench.listen(case) for case in listened])
            elif part == "power":
                blocks[part] = bench.cut_power(chosen[-1])
            elif part == "stages":
                columns = [bench.stages(case) for case in chosen]
                blocks[part] = _table("Instructions a frame", chosen, columns)
            else:
                blocks[part] = _table("", chosen, [bench.budgets(case) for case in chosen])
            print(blocks[part], end="\n\n", flush=True)
            if options.docs:
                fill_page(CHECKOUT / "docs" / "device.md", blocks)


if __name__ == "__main__":
    main()
