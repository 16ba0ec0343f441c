/* All that the firmware needs from a board. docs/porting.md walks through it. */
#ifndef BOARD_H
#define BOARD_H

#include "sayso.h"

/* Flash is written in aligned multiples of this, each once between erasures. */
#define BOARD_WRITE_UNIT 16U

typedef struct {
    const char *name;       /* at most 32 characters are reported */
    const uint8_t *storage; /* memory-mapped flash: 2 * (slot_bytes + page_bytes), page-aligned */
    uint32_t slot_bytes;    /* the largest model; a multiple of page_bytes */
    uint32_t page_bytes;    /* what one erasure clears; a multiple of BOARD_WRITE_UNIT */
    void *workspace;        /* RAM for the recogniser, aligned to 8 */
    uint32_t workspace_bytes;
    uint32_t instructions_per_tick_q16; /* 65536 for a cycle counter, which then reports cycles */
} board_description;

extern const board_description board;

void board_start(void);

/* Sleeps until a byte or audio may have come. Returning at once is allowed. */
void board_wait(void);

/* False if no byte is waiting. */
bool board_uart_read(uint8_t *byte);
void board_uart_write(uint8_t byte);

/* Offsets count from `storage`. Both return when the flash can be read again. */
void board_flash_erase(uint32_t page_offset);
void board_flash_write(uint32_t offset, const uint8_t *bytes, uint32_t size);

/* Called whenever a model starts, with its rate: 8000 or 16000. */
void board_audio_start(uint32_t sample_rate);

/* The next mono samples, valid until the next call, and their count: 0 if there are none yet. */
size_t board_audio_read(const int16_t **samples);

/* Counts up and wraps at 2^32. */
uint32_t board_ticks(void);

/* A command was heard through the microphone. */
void board_on_command(const sayso_event *event);

#endif
