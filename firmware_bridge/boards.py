"""The boards that have a port, and building their firmware."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from sayso.runtime.errors import DeviceError

from .sources import CORE, FIRMWARE, core_files, loader_files

COMPILER = "arm-none-eabi-gcc"
PORTS = FIRMWARE / "boards"
WARNINGS = ("-std=c99", "-Wall", "-Wextra", "-Wconversion", "-pedantic")
COMMON_FLAGS = ("-mthumb", "-g", "-ffunction-sections", "-fdata-sections", *WARNINGS)
LINK_FLAGS = ("-nostartfiles", "-Wl,--gc-sections")


@dataclass(frozen=True)
class Board:
    port: str  # the stem of its .c and .ld files
    machine: str  # QEMU's name for it
    flags: tuple[str, ...]


BOARDS = {
    "cortex-m4": Board("mps2_an386", "mps2-an386", ("-mcpu=cortex-m4", "-O2")),
    "microbit": Board(
        "microbit", "microbit", ("-mcpu=cortex-m0", "-Os", "-DSAYSO_NO_ENCODER", "-DSAYSO_NO_PLP")
    ),
}


def find_program(name: str, debian_packages: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise DeviceError(
            f"The emulator needs {name}, which is not on the PATH. "
            f"On Debian or Ubuntu: sudo apt install {debian_packages}"
        )
    return path


def build_firmware(board: Board, folder: Path, *extra_flags: str) -> Path:
    """Compiles in `folder` and returns the ELF image."""
    packages = "gcc-arm-none-eabi libnewlib-arm-none-eabi"
    image = folder.resolve() / f"{board.port}.elf"
    port = [PORTS / f"{stem}.c" for stem in ("cortex_m", "no_microphone", board.port)]
    command: list[str | Path] = [find_program(COMPILER, packages), *COMMON_FLAGS, *board.flags]
    command += ["-I", CORE, "-I", FIRMWARE, *core_files(), *loader_files(), FIRMWARE / "main.c"]
    command += [*port, "-L", PORTS, "-T", PORTS / f"{board.port}.ld", *LINK_FLAGS, *extra_flags]
    result = subprocess.run([*command, "-o", image], capture_output=True, text=True, cwd=folder)
    if result.returncode:
        raise DeviceError(f"The firmware did not build. It needs {packages}.\n{result.stderr}")
    return image
