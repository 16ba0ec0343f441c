"""What linked code takes and calls, read from the compiler's output."""

import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path

from sayso.firmware_bridge.boards import Board
from sayso.firmware_bridge.build import COMMON_FLAGS, COMPILER, LINK_FLAGS
from sayso.firmware_bridge.sources import CORE, core_files

FUNCTION = re.compile(r"^([0-9a-f]{8}) <(.+)>:\n((?:.+\n)*)", re.MULTILINE)
BRANCH = re.compile(r"\t(b[a-z.]*|cbn?z)\t(?:r\d, )?([0-9a-f]+) <")
INDIRECT_CALL = re.compile(r"\t(blx\t|bx\t(?!lr))")
PUSH = re.compile(r"\t(?:push(?:\.w)?\t|stmdb\tsp!, )\{(.+)\}")
RESERVE = re.compile(r"\tsub[.w]*\tsp, (?:sp, )?#(\d+)|\[sp, #-(\d+)\]!")
# Without --unique, a static function would bring in its namesakes from other files.
PARTIAL_LINK = ("-fstack-usage", "-r", "-nostdlib", "-Wl,--unique")
EXCEPTION_FRAME = 36  # eight registers, and padding to eight bytes


@dataclass(frozen=True)
class Footprint:
    code_bytes: int  # with constants and the C library's helpers
    global_bytes: int
    stack_bytes: int
    imports: set[str]


def tool(*command: str | Path, folder: Path | None = None) -> str:
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


def core_footprint(board: Board, folder: Path) -> Footprint:
    """Of the core linked alone, with every function of sayso.h."""
    compiler = [COMPILER, *COMMON_FLAGS, *board.flags]
    tool(*compiler, *PARTIAL_LINK, *core_files(), "-o", "core.o", folder=folder)
    public = re.findall(r"^\w+ (sayso_\w+)\(", (CORE / "sayso.h").read_text(), re.MULTILINE)
    keep = [f"-Wl,--require-defined={name}" for name in public]
    tool(*compiler, *LINK_FLAGS, "-Wl,-e,sayso_init", *keep, "core.o", "-o", "core", folder=folder)
    code, _, _ = _sizes(folder / "core")
    _, data, zeroed = _sizes(folder / "core.o")
    imports = tool("arm-none-eabi-nm", "--undefined-only", "-j", folder / "core.o").split()
    return Footprint(code, data + zeroed, deepest_stack(folder / "core"), set(imports))


def _sizes(file: Path) -> list[int]:
    return [int(size) for size in tool("arm-none-eabi-size", file).split()[6:9]]


def deepest_stack(image: Path, callbacks: str | None = None) -> int:
    """The most bytes of stack that any chain of calls can use.

    The image must have been built with -fstack-usage in its folder. Recursion raises CycleError;
    a frame of variable size, ValueError. So does an indirect call, unless `callbacks` is how the
    names begin of all that it may reach. An interrupt is counted on top of the deepest chain.
    """
    listing = tool("arm-none-eabi-objdump", "-d", "--no-show-raw-insn", image)
    functions = {int(at, 16): (name, body) for at, name, body in FUNCTION.findall(listing)}
    declared = _declared_frames(image.parent)
    calls: dict[int, set[int]] = {start: set() for start in functions}
    for start, (name, body) in functions.items():
        if INDIRECT_CALL.search(body):
            if callbacks is None:
                raise ValueError(f"{name} makes an indirect call")
            calls[start] |= {at for at in functions if functions[at][0].startswith(callbacks)}
        for branch, address in BRANCH.findall(body):
            target = int(address, 16)
            callee = max(other for other in functions if other <= target)
            if callee != start or (branch, target) == ("bl", start):
                calls[start].add(callee)
    depths: dict[int, int] = {}
    for start in TopologicalSorter(calls).static_order():
        name, body = functions[start]
        # The compiler knows nothing of the frames of assembly and library code.
        frame = declared[name.split(".")[0]] or _pushed_bytes(body)
        depths[start] = frame + max((depths[callee] for callee in calls[start]), default=0)
    handlers = [depths[at] + EXCEPTION_FRAME for at in depths if functions[at][0] == "on_interrupt"]
    return max(depths.values()) + sum(handlers)


def _declared_frames(folder: Path) -> defaultdict[str, int]:
    frames: defaultdict[str, int] = defaultdict(int)
    for report in folder.glob("*.su"):
        for place, size, kind in (line.split("\t") for line in report.read_text().splitlines()):
            if kind != "static":
                raise ValueError(f"{place} has a frame of variable size")
            name = place.rsplit(":", 1)[1].split(".")[0]
            frames[name] = max(frames[name], int(size))
    return frames


def _pushed_bytes(body: str) -> int:
    pushed = sum(4 * len(registers.split(",")) for registers in PUSH.findall(body))
    return pushed + sum(int(by_sub or by_store) for by_sub, by_store in RESERVE.findall(body))
