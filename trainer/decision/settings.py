"""The core's parameters, as a config and a vocabulary change them."""

from collections.abc import Sequence
from dataclasses import replace

from sayso.runtime import parameters
from sayso.runtime.parameters import Parameters
from sayso.runtime.recognizer import sensitivity_percent
from sayso.runtime.stages import FRAMES_PER_SECOND

from ..config import Config
from ..frontend.systems import Projection
from ..style import SpeakingStyle
from ..templates.matching import Template


def parameters_for(
    config: Config, style: SpeakingStyle, projection: Projection, templates: Sequence[Template]
) -> Parameters:
    system = projection.system
    as_shipped = system.encodes and system.adapted is None
    base = parameters.for_system(system.name, config.verify or system.encodes, as_shipped)
    pause = round(config.longest_pause * FRAMES_PER_SECOND)
    configured = replace(
        base,
        dwell_limit=round(style.haste * config.fastest * config.slowest),
        open_wait=min(base.open_wait, pause),
        longest_pause=pause,
        sensitivity_percent=sensitivity_percent(config.sensitivity),
    )
    states = sum(len(template.states) for template in templates)
    longest = max(template.usual_frames for template in templates)
    return parameters.sized(configured, len(templates), states, longest, style.in_phrases)
