"""Models of each released format give the events they always gave. Never regenerate them."""

import pytest
from support import ROOT, json_lines, run_sayso


@pytest.mark.parametrize("name", ["grammar", "projection", "plp"])
def test_format_1(name, flight):
    stem = ROOT / "tests" / "format-1" / name
    options = ["--json", "--best"] if name == "plp" else ["--json"]
    heard = run_sayso(
        "recognize", stem.with_suffix(".sayso"), flight.name, *options, cwd=flight.parent
    )
    assert json_lines(heard.stdout) == json_lines(stem.with_suffix(".jsonl").read_text()) != []
