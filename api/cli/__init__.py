"""The `sayso` command.

Commands import what they need when they run, which keeps `--help` and `recognize` quick.
"""

import io
import os
import sys
from typing import Annotated

import typer

import sayso
from sayso.runtime.errors import SaysoError

from . import device, files, live, making
from .output import print_line, say

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(making.demo)
app.command()(live.devices)
app.command()(live.record)
app.command()(making.train)
app.command()(making.quality)
app.command(cls=files.SeveralSnrs)(files.evaluate)
app.command()(files.recognize)
app.command()(live.listen)
app.command()(files.inspect)
app.command()(device.export)
app.add_typer(device.app, name="device")


def print_version(wanted: bool) -> None:
    if wanted:
        print_line(f"sayso {sayso.__version__}")
        raise typer.Exit


@app.callback()
def common_options(
    _version: Annotated[
        bool, typer.Option("--version", callback=print_version, help="Print the version.")
    ] = False,
) -> None:
    """Say each command three times; Sayso recognises them in heavy noise.

    Start with `sayso demo`, then record, train and listen.
    """


def main() -> None:
    # Sayso spreads its own work over the cores; BLAS threads would only slow NumPy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="sayso")
    except SaysoError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"Error: {error.filename or 'Input or output failed'}: {error.strerror}.")
        sys.exit(1)
