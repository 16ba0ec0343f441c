"""Commands that use a model on files."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

import sayso

from . import summaries
from .options import (
    AudioFiles,
    Best,
    Json,
    ModelFile,
    Report,
    Sensitivity,
    Speaker,
    Takes,
    check_outputs,
)
from .output import print_detection, print_json, progress_bars, say

if TYPE_CHECKING:
    from sayso.runtime.recordings import Outcome


def recognize(
    model: ModelFile,
    audio: AudioFiles,
    best: Best = False,
    push_to_talk: Annotated[
        bool, typer.Option("--push-to-talk", help="Print one result a file, or its refusal.")
    ] = False,
    sensitivity: Sensitivity = None,
    as_json: Json = False,
) -> None:
    """Find the commands in audio files."""
    from sayso.runtime.recognizer import Mode
    from sayso.runtime.recordings import recognize_files

    if best and push_to_talk:
        raise typer.BadParameter("--best never refuses and --push-to-talk may. Choose one.")
    mode: Mode = "best" if best else "push-to-talk" if push_to_talk else "continuous"
    print_outcomes(recognize_files(sayso.Model.load(model), audio, mode, sensitivity), as_json)


def print_outcomes(outcomes: "Iterable[Outcome]", as_json: bool) -> None:
    failed = found = False
    for path, outcome in outcomes:
        if isinstance(outcome, sayso.AudioError):
            say(f"Error: {outcome}")
            failed = True
        else:
            print_detection(outcome, as_json, path)
            found = True
    if failed:
        raise typer.Exit(1)
    if not (found or as_json):
        say("No command was heard. `sayso recognize --push-to-talk` tells why a clip is refused.")


class SeveralSnrs(TyperCommand):
    """Lets `--snr 10 0 -5` stand for the option given three times."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelt_out: list[str] = []
        for argument in args:
            if spelt_out[-2:-1] == ["--snr"] and re.fullmatch(r"[-+]?[\d.]+", argument):
                spelt_out.append("--snr")
            spelt_out.append(argument)
        return super().parse_args(ctx, spelt_out)


def evaluate(
    model: ModelFile,
    folder: Takes,
    speaker: Speaker = None,
    noise: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Noise to mix in: a file or a folder.")
    ] = None,
    snr: Annotated[
        list[float] | None,
        typer.Option(metavar="DB...", help="Signal-to-noise ratios for --noise. Default: 20 10 0."),
    ] = None,
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Count a model's errors on takes it did not train on."""
    loaded = sayso.Model.load(model)
    check_outputs([report], inputs=[model, noise])
    with progress_bars() as progress:
        evaluation = sayso.evaluate(
            loaded, folder, speaker=speaker, noise=noise, snrs=snr or (), progress=progress
        )
    if as_json:
        print_json(evaluation.as_dict())
    else:
        summaries.print_evaluation(evaluation)
    if report:
        from sayso.trainer.report import write_evaluation_report

        write_evaluation_report(report, evaluation)
        say(f"Wrote {report}")


def inspect(model: ModelFile, as_json: Json = False) -> None:
    """Show a model's words and what it needs of a device."""
    loaded = sayso.Model.load(model)
    if as_json:
        print_json(summaries.model_facts(loaded))
    else:
        summaries.print_model(loaded)
