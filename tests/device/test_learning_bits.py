"""The learning calls from C: under the sanitisers, fuzzed, big-endian, and on a Cortex-M."""

import os
import re

import pytest
from learning_rig import TRAINED, small_model, takes_of
from rigs import C_TESTS, INCLUDES, needs_arm, run
from support import require

from benchmarks.device.footprint import PARTIAL_LINK, deepest_stack
from sayso.firmware_bridge.boards import BOARDS
from sayso.firmware_bridge.build import COMMON_FLAGS, COMPILER, LINK_FLAGS
from sayso.firmware_bridge.sources import CORE, core_files
from sayso.runtime.learning import learn

WORDS = ("autopilot", "lights off", TRAINED[2])


@pytest.fixture(scope="module")
def lessons(tmp_path_factory):
    """The arguments of test_learning.c, and the block that the host makes of the same lessons."""
    folder, model = tmp_path_factory.mktemp("lessons"), small_model()
    model.save(folder / "model.sayso")
    new, refused, trained = takes = [takes_of(word)[:4] for word in WORDS]
    files = [folder / f"{number}.raw" for number in range(12)]
    for take, file in zip((take for own in takes for take in own), files, strict=True):
        take.astype("<i2").tofile(file)
    block = learn(model, b"", "enrol", "new", new[:2])
    block = learn(model, block, "refuse", "noise", refused[:1])
    block = learn(model, block, "refine", "new", new[2:3])
    block = learn(model, block, "refine", WORDS[2], trained[:1])
    return folder / "model.sayso", files, block


@pytest.fixture(scope="module")
def sanitised(tmp_path_factory):
    require("clang", package="clang")
    folder = tmp_path_factory.mktemp("sanitised")
    clang = ["clang", "-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", *INCLUDES]
    fuzzed = [file for file in core_files() if file.parent.name in ("learning", "base", "model")]
    run(*clang, "-fsanitize=fuzzer-no-link", "-c", *fuzzed, cwd=folder)
    run(*clang, "-c", *(file for file in core_files() if file not in fuzzed), cwd=folder)

    def link(name, *flags):
        run(*clang, *flags, C_TESTS / f"{name}.c", *folder.glob("*.o"), "-o", folder / name)
        return folder / name

    return link


def test_the_calls_under_the_sanitisers_give_the_hosts_block(sanitised, lessons, tmp_path):
    model, files, block = lessons
    run(sanitised("test_learning"), model, tmp_path / "block", *files)
    assert (tmp_path / "block").read_bytes() == block


def test_fuzzing_the_block_reader(sanitised, lessons, tmp_path):
    model, files, block = lessons
    (tmp_path / "seed").write_bytes(block)
    seconds = os.environ.get("SAYSO_FUZZ_SECONDS", "3")
    environment = os.environ | {"SAYSO_FUZZ_MODEL": str(model), "SAYSO_FUZZ_AUDIO": str(files[3])}
    fuzzer = sanitised("fuzz_block", "-fsanitize=fuzzer")
    options = ["-seed=1", f"-max_total_time={seconds}", "-timeout=20"]
    log = run(fuzzer, tmp_path, *options, env=environment, cwd=fuzzer.parent).stderr
    print(*log.splitlines()[-2:], sep="\n")
    assert re.search(r"Done \d+ runs", log)


def test_big_endian_powerpc_gives_the_hosts_block(lessons, tmp_path):
    require("powerpc-linux-gnu-gcc", package="gcc-powerpc-linux-gnu")
    require("qemu-ppc", package="qemu-user")
    model, files, block = lessons
    sources, program = [C_TESTS / "test_learning.c", *core_files()], tmp_path / "test_learning"
    run("powerpc-linux-gnu-gcc", "-O1", "-static", *INCLUDES, *sources, "-o", program)
    run("qemu-ppc", program, model, tmp_path / "block", *files)
    assert (tmp_path / "block").read_bytes() == block


def test_it_has_a_bounded_stack_and_is_not_linked_unless_called(tmp_path):
    needs_arm()
    compiler = [COMPILER, *COMMON_FLAGS, *BOARDS["cortex-m4"].flags]
    run(*compiler, *PARTIAL_LINK, *core_files(), "-o", "core.o", cwd=tmp_path)

    def symbols(*headers):
        text = "".join((CORE / header).read_text() for header in headers)
        public = re.findall(r"^\w+ (sayso_\w+)\(", text, re.MULTILINE)
        keep = [f"-Wl,--require-defined={name}" for name in public]
        run(
            *compiler, *LINK_FLAGS, "-Wl,-e,sayso_init", *keep, "core.o", "-o", "core", cwd=tmp_path
        )
        return set(run("arm-none-eabi-nm", "-g", "-j", tmp_path / "core").stdout.split())

    text = "".join(file.read_text() for file in CORE.glob("learning/*.c"))
    own = set(re.findall(r"^(?!static)\w.* (sayso_\w+)\(", text, re.MULTILINE))
    assert not own & symbols("sayso.h")
    assert {"sayso_learner_finish", "sayso_draft_align"} <= own & symbols(
        "sayso.h", "sayso_learning.h"
    )
    print(run("arm-none-eabi-size", tmp_path / "core").stdout, deepest_stack(tmp_path / "core"))
    assert deepest_stack(tmp_path / "core") <= 2048
