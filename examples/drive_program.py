"""Drives another program by voice: each command becomes a line on its standard input.

Usage: python examples/drive_program.py cockpit.sayso python examples/panel.py
"""

import subprocess
import sys
from contextlib import suppress

import sayso

ORDERS: dict[tuple[str, ...], str] = {
    ("gear down",): "gear=down",
    ("gear up",): "gear=up",
    ("lights on",): "lights=on",
    ("lights off",): "lights=off",
}


def main(model_path: str, *program: str) -> None:
    model = sayso.Model.load(model_path)
    with (
        subprocess.Popen(program, stdin=subprocess.PIPE, text=True) as driven,
        sayso.listen(model) as listener,
    ):
        print("Listening. Ctrl-C stops.", file=sys.stderr)
        for detection in listener:
            if order := ORDERS.get(detection.words):
                print(order, file=driven.stdin, flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    try:
        with suppress(KeyboardInterrupt):
            main(*sys.argv[1:])
    except (sayso.SaysoError, OSError) as error:
        sys.exit(str(error))
