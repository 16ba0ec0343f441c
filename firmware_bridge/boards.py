"""The boards that Sayso's firmware runs on: their memory and their pins."""

from dataclasses import dataclass, field, replace

KIB = 1024
RECORD_BYTES = 16  # at the start of each slot


@dataclass(frozen=True)
class Board:
    name: str
    title: str
    sources: tuple[str, ...]  # stems in firmware/boards
    flags: tuple[str, ...]
    qemu_machine: str | None  # without one, Renode emulates it
    megahertz: int
    code_start: int
    storage_start: int
    storage_end: int
    page_bytes: int
    learning_bytes: int
    ram_bytes: int
    workspace_bytes: int
    stack_bytes: int
    pins: dict[str, int] = field(default_factory=dict, hash=False)
    led_lit_level: int = 0

    @property
    def slot_bytes(self) -> int:
        """The largest model."""
        half = (self.storage_end - self.storage_start) // 2 - self.learning_bytes
        return half - half % self.page_bytes - RECORD_BYTES


def _pins(**names: str) -> dict[str, int]:
    """From Nordic's names: P1.03 is 35."""
    return {use: 32 * int(name[1]) + int(name[3:]) for use, name in names.items()}


_NOT_ON_MICROBIT = ("ENCODER", "PLP", "VERIFIER", "VALUES", "DIALOGUE", "LEARNING")
_CORTEX_M4 = Board(
    name="cortex-m4",
    title="Emulated Cortex-M4",
    sources=("mps2_an386", "no_microphone"),
    flags=("-mcpu=cortex-m4", "-Os"),
    qemu_machine="mps2-an386",
    megahertz=25,
    code_start=0,
    storage_start=96 * KIB,
    storage_end=2144 * KIB,
    page_bytes=4 * KIB,
    learning_bytes=0,
    ram_bytes=256 * KIB,
    workspace_bytes=192 * KIB,
    stack_bytes=4 * KIB,
)
_MICROBIT = Board(
    name="microbit",
    title="micro:bit v1",
    sources=("microbit", "nordic", "no_microphone"),
    flags=(
        "-mcpu=cortex-m0",
        "-Os",
        "-DSAYSO_DEVICE_EVENTS=2u",
        *(f"-DSAYSO_NO_{part}" for part in _NOT_ON_MICROBIT),
    ),
    qemu_machine="microbit",
    megahertz=16,
    code_start=0,
    storage_start=40 * KIB,
    storage_end=256 * KIB,
    page_bytes=KIB,
    learning_bytes=0,
    ram_bytes=16 * KIB,
    workspace_bytes=12 * KIB,
    stack_bytes=1728,
)
_NRF52840 = Board(
    name="nrf52840",
    title="nRF52840 without a bootloader",
    sources=("nrf52840", "nordic"),
    flags=("-mcpu=cortex-m4", "-Os"),
    qemu_machine=None,
    megahertz=64,
    code_start=0,
    storage_start=0x20000,
    storage_end=0x100000,
    page_bytes=4 * KIB,
    learning_bytes=32 * KIB,
    ram_bytes=256 * KIB,
    workspace_bytes=160 * KIB,
    stack_bytes=4 * KIB,
    pins=_pins(
        tx="P0.06",
        rx="P0.08",
        led="P0.13",
        microphone_power="P0.02",
        microphone_clock="P0.26",
        microphone_data="P0.27",
    ),
)
_NANO = replace(
    _NRF52840,
    name="nano33ble",
    title="Nano 33 BLE Sense",
    code_start=0x10000,
    pins=_pins(
        tx="P1.03",
        rx="P1.10",
        led="P0.13",
        microphone_power="P0.17",
        microphone_clock="P0.26",
        microphone_data="P0.25",
    ),
    led_lit_level=1,
)
_XIAO = replace(
    _NRF52840,
    name="xiao",
    title="XIAO nRF52840 Sense",
    code_start=0x27000,
    storage_start=0x34000,
    storage_end=0xF4000,
    learning_bytes=12 * KIB,
    pins=_pins(
        tx="P1.11",
        rx="P1.12",
        led="P0.26",
        microphone_power="P1.10",
        microphone_clock="P1.00",
        microphone_data="P0.16",
    ),
)
BOARDS = {board.name: board for board in (_CORTEX_M4, _MICROBIT, _NRF52840, _NANO, _XIAO)}
