from rigs import C_TESTS, INCLUDES, needs_arm, run
from support import require

from sayso.firmware_bridge.boards import BOARDS, build_firmware
from sayso.firmware_bridge.sources import core_files


def test_the_dsp_kernels_give_the_portable_ones_results(tmp_path):
    needs_arm()
    require("gcc")
    source, board = C_TESTS / "print_kernels.c", BOARDS["cortex-m4"]
    run("gcc", *INCLUDES, source, *core_files(), "-o", tmp_path / "portable")
    image = build_firmware(board, tmp_path, str(source), "-Wl,--wrap=main")
    assert "smlad" in run("arm-none-eabi-objdump", "-d", image).stdout
    options = ["-display", "none", "-monitor", "none", "-serial", "stdio", "-no-reboot"]
    on_board = run("qemu-system-arm", "-M", board.machine, *options, "-kernel", image, input="")
    assert on_board.stdout == run(tmp_path / "portable").stdout != ""
