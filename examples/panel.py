"""A toy cockpit for drive_program.py. It reads `switch=position` lines and shows its state."""

import sys
from contextlib import suppress

switches = {"gear": "down", "lights": "off"}
with suppress(KeyboardInterrupt):
    for line in sys.stdin:
        name, position = line.strip().split("=")
        switches[name] = position
        print(", ".join(" ".join(switch) for switch in switches.items()), flush=True)
