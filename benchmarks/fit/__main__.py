"""Fits the confidence's weights for every feature system, and writes runtime/confidence.json."""

import argparse
import json
from collections.abc import Sequence

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.data.corpus import Corpus
from benchmarks.exams.conditions import CONDITIONS
from benchmarks.fit import fitting, hearing
from benchmarks.fit.fitting import Evidence
from benchmarks.fit.material import Case, cases
from benchmarks.harness.options import add_data_option
from sayso.runtime import parameters
from sayso.runtime.parameters import BIT, Parameters

OTHERS_ACCEPTED = 0.05


def _cases_for(corpus: Corpus, name: str) -> list[Case]:
    return [case for case in cases(corpus) if case.always or name.split(",")[0] == "encoder"]


def _hear(corpus: Corpus, name: str, number: int) -> hearing.Heard:
    return hearing.hear(_cases_for(corpus, name)[number], name)


def _ablate(evidence: Evidence) -> None:
    """Each kind of evidence left out in turn, on voices left out."""
    usual = np.isin(evidence.clip_parts, CONDITIONS)
    print("| Without | Cross-entropy | Missed at 5 % of others | Obeyed beside other words |")
    for name in dict.fromkeys(["nothing", *fitting.WORD_COLUMNS[1:], *fitting.GAP_COLUMNS[1:]]):
        chances = fitting.left_out(evidence, name).clip(1e-4, 1 - 1e-4)
        loss = -np.log(np.where(evidence.words.labels, chances, 1 - chances)).mean()
        right, wrong = fitting.clip_scores(evidence, chances)
        threshold = np.quantile(wrong[usual & ~evidence.clip_commands], 1 - OTHERS_ACCEPTED)
        missed = (right[usual & evidence.clip_commands] <= threshold).mean()
        obeyed = (wrong[evidence.clip_crowded] > threshold).mean()
        print(f"| {name} | {loss:.4f} | {100 * missed:.1f} % | {100 * obeyed:.1f} % |")


def fit_system(corpus: Corpus, name: str, jobs: int, ablate: bool) -> dict[str, dict[str, int]]:
    own = _cases_for(corpus, name)
    task = joblib.delayed(_hear)
    heard: Sequence[hearing.Heard] = joblib.Parallel(jobs)(
        task(corpus, name, n) for n in range(len(own))
    )
    evidence = fitting.gather(own, heard, [hearing.decode(each, each.blob) for each in heard])
    threshold = 1 / (1 + 2 ** (-Parameters().threshold / BIT))
    print(f"\n{name}: {len(own)} models, {len(evidence.folds):,} phrases. With voices left out,")
    print("% missed / taken for another / others accepted:")
    for part, row in fitting.summary(evidence, fitting.left_out(evidence), threshold).items():
        print(f"  {part:20} {row}")
    if ablate:
        _ablate(evidence)
    return fitting.in_bits(fitting.fit(evidence))


def main() -> None:
    weights = dict(parameters.fitted_weights())
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fit", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SYSTEM", help=f"of: {', '.join(weights)}")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="processes")
    parser.add_argument("--ablate", action="store_true", help="also leave out each evidence")
    add_data_option(parser)
    options = parser.parse_args()
    if unknown := set(options.names) - set(weights):
        parser.error(f"{min(unknown)} is not a feature system. --help lists them.")
    for name in options.names or list(weights):
        with threadpool_limits(limits=1):
            weights[name] = fit_system(
                Corpus("dev", options.data), name, options.jobs, options.ablate
            )
        parameters.WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main()
