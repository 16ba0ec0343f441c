"""Where the C that runs on a device lies in the installed package."""

from pathlib import Path

import sayso.runtime

CORE = Path(sayso.runtime.__file__).parent / "core"
FIRMWARE = Path(__file__).parent / "firmware"
HOST_ONLY = ("avx2", "batch")


def core_files(pattern: str = "*.c") -> list[Path]:
    """The core without what only the Python extension uses."""
    files = sorted(CORE.glob(pattern))
    return [file for file in files if not any(part in file.stem for part in HOST_ONLY)]


def loader_files() -> list[Path]:
    """The portable firmware, without `main`."""
    return [file for file in sorted(FIRMWARE.glob("*.c")) if file.name != "main.c"]
