"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A file written by `sayso train`.")]
Takes = Annotated[Path, Argument(metavar="DIR", help="A folder with a folder of takes per word.")]
AudioFiles = Annotated[
    list[str], Argument(metavar="AUDIO...", help="Audio files, or - for WAV on standard input.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Best = Annotated[
    bool, Option("--best", help="Print one command a file and never refuse. For measuring.")
]
Config = Annotated[str, Option(metavar="PRESET|FILE", help="default, tiny, paper or a TOML file.")]
Device = Annotated[
    str | None, Option(metavar="D", help="An input's number or name, from `sayso devices`.")
]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Also write a report page.")]
Sensitivity = Annotated[
    float | None,
    Option(min=0, max=1, metavar="X", help="From 0 (fewest false alarms) to 1 (fewest misses)."),
]
Speaker = Annotated[str | None, Option(metavar="S", help="Use only the takes named S_<rest>.")]
