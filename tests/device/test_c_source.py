import json
import re

import pytest
from rigs import rate_of, run, samples_of
from support import require, run_sayso

import sayso
from sayso.firmware_bridge.boards import WARNINGS
from sayso.firmware_bridge.c_source import as_comment, constants, export_c_source

# Only enough of Arduino's interface to compile the sketch.
ARDUINO = """
#include <stddef.h>
enum { LOW, HIGH, OUTPUT, LED_BUILTIN };
extern struct Port {
    void begin(long); void println(const char *); size_t readBytes(char *, size_t);
} Serial;
void pinMode(int, int); void digitalWrite(int, int);
"""


def test_the_export_builds_as_c_and_cpp_and_hears_what_python_does(
    tmp_path, grammar_model_path, grammar_model, flight, raw_flight
):
    require("cmake", "g++")
    library, build = tmp_path / "library", tmp_path / "build"
    run_sayso("export", grammar_model_path, "--c-source", library)
    run("cmake", "-S", library, "-B", build, f"-DCMAKE_C_FLAGS={' '.join(WARNINGS)} -Werror")
    run("cmake", "--build", build)
    as_cpp = ["g++", *WARNINGS[1:], "-Werror", f"-I{library}/src", "-x", "c++"]
    run(*as_cpp, *library.glob("**/*.c"), "-o", build / "recognize++")
    (tmp_path / "Arduino.h").write_text(ARDUINO)
    sketch = library / "examples" / "listen" / "listen.ino"
    run(*as_cpp, "-fsyntax-only", "-include", tmp_path / "Arduino.h", sketch)
    assert json.loads((library / "library.json").read_text())["name"] == "Sayso"

    recognizer = sayso.Recognizer(grammar_model)
    rate = rate_of(grammar_model_path)
    expected = recognizer.process(samples_of(flight, rate)) + recognizer.flush()
    assert expected
    for program in ("recognize", "recognize++"):
        with raw_flight(rate).open("rb") as audio:
            printed = run(build / program, stdin=audio).stdout
        assert printed.splitlines() == [" ".join(found.words) for found in expected]


def test_any_words_become_distinct_ascii_constants(tmp_path):
    require("gcc")
    words = ["gear down", "gear-down", "Zürich", "вверх", "вниз", "2", "x" * 99, "x" * 98, "+"]
    words += ["*/ #error", "a\nb", "ends with \\", "??/", "/* nested", "a\u202eb"]
    made = constants(words, {word: number for number, word in enumerate(words)})
    names = [constant.name for constant in made]
    assert len(set(names)) == len(words)
    assert all(re.fullmatch("[A-Z0-9_]{1,52}", name) for name in names)
    assert (names[2], made[3].comment) == ("ZURICH", "вверх")
    source = tmp_path / "words.c"
    source.write_text("".join(f"int W_{c.name}; /* {c.comment} */\n" for c in made), "utf-8")
    run("gcc", *WARNINGS, "-Werror", "-fsyntax-only", source)
    assert as_comment("a */ b") == "a <U+002A>/ b"


def test_exporting_again_replaces_the_model_and_keeps_edited_examples(tmp_path, model, tiny_model):
    export_c_source(model, tmp_path)
    example = tmp_path / "examples" / "listen" / "listen.ino"
    example.write_text("mine")
    export_c_source(tiny_model, tmp_path)
    header = (tmp_path / "src" / "sayso_model.h").read_text()
    assert f"SAYSO_MODEL_CRC 0x{tiny_model.info.crc:08X}u" in header
    assert f"SAYSO_WORD_GEAR_DOWN 0x{model.ids['gear down']:08X}u" in header
    assert example.read_text() == "mine"


def test_exporting_into_another_project_loses_nothing(tmp_path, tiny_model):
    (tmp_path / "CMakeLists.txt").write_text("project(mine)")
    with pytest.raises(sayso.SaysoError, match="would be lost"):
        export_c_source(tiny_model, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["project(mine)"]
