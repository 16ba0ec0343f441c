"""The bundled demo: synthetic cockpit takes, and a noisy flight that is not among them."""

import json
from dataclasses import dataclass
from pathlib import Path

from sayso import configs
from sayso.runtime.model import Model
from sayso.runtime.recognizer import Detection
from sayso.runtime.recordings import recognize

_CONFIGS = Path(configs.__file__).parent
TAKES = _CONFIGS / "demo" / "takes"
GRAMMAR = _CONFIGS / "cockpit.jsgf"
FLIGHT = _CONFIGS / "demo" / "flight.flac"


@dataclass(frozen=True)
class Moment:
    start: float
    said: str
    is_command: bool
    heard: list[Detection]

    @property
    def right(self) -> bool:
        return [" ".join(d.words) for d in self.heard] == [self.said] * self.is_command


def fly(model: Model) -> list[Moment]:
    """What was said in the flight, each with the detections that lie nearest to it."""
    script = [json.loads(line) for line in FLIGHT.with_suffix(".jsonl").read_text().splitlines()]
    moments = [
        Moment(line["start"], " ".join(line["words"]), line["command"] is not None, [])
        for line in script
    ]
    for found in recognize(model, FLIGHT):
        gaps = [max(line["start"] - found.end, found.start - line["end"]) for line in script]
        moments[gaps.index(min(gaps))].heard.append(found)
    return moments
