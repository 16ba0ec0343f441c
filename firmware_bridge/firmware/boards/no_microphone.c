/* The emulated boards have no microphone: their audio comes over the serial line.
 * A port to real hardware replaces this file. */
#include "board.h"

void board_audio_start(uint32_t sample_rate) {
    (void)sample_rate;
}

size_t board_audio_read(const int16_t **samples) {
    *samples = NULL;
    return 0U;
}

void board_on_command(const sayso_event *event) {
    (void)event;
}
