"""What several test modules need and a fixture cannot give."""

import ctypes.util
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SHARED_DATA = ROOT.parent / "shared" / "data"
DEMO = ROOT / "configs" / "demo"
GRAMMAR = ROOT / "configs" / "cockpit.jsgf"
SAYSO = [sys.executable, "-m", "sayso"]


def require(*needs, package=None):
    """Skips unless each need is there: a Path, a program's name, or a library's ("libfoo")."""
    for need in needs:
        if isinstance(need, Path):
            found = need.exists()
        else:
            found = shutil.which(need) or ctypes.util.find_library(need.removeprefix("lib"))
        if not found:
            pytest.skip(f"needs {need}" + (f" (Debian package {package})" if package else ""))


def run_sayso(*arguments, check=True, **options):
    """Runs the command line in a new process, and fails on any traceback."""
    options.setdefault("timeout", 300)
    result = subprocess.run(
        [*SAYSO, *map(str, arguments)], capture_output=True, encoding="utf-8", **options
    )
    assert "Traceback" not in result.stderr, result.stderr
    assert not (check and result.returncode), result.stderr
    return result


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]
