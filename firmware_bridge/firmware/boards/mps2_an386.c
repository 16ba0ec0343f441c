/* Arm's MPS2 board with the AN386 Cortex-M4 image, as QEMU emulates it. */
#include <string.h>

#include "board.h"
#include "cortex_m.h"

#define UART_DATA REGISTER(0x40004000U)
#define UART_STATE REGISTER(0x40004004U)
#define UART_CONTROL REGISTER(0x40004008U)
#define UART_CLEAR_INTERRUPT REGISTER(0x4000400CU)
#define UART_DIVIDER REGISTER(0x40004010U)
#define UART_TX 1U /* the same bits mean "enabled", "full" and "interrupting" */
#define UART_RX 2U
#define UART_RX_INTERRUPT_ENABLE 8U
#define UART_RX_INTERRUPT 0U

#define TIMER_CONTROL REGISTER(0x40000000U)
#define TIMER_VALUE REGISTER(0x40000004U)
#define TIMER_RELOAD REGISTER(0x40000008U)

#define CLOCK_HZ 25000000U
#define PAGE_BYTES 4096U

static uint64_t workspace[192U * 1024U / sizeof(uint64_t)];

const board_description board = {
    .name = "cortex-m4",
    .storage = storage_start,
    .slot_bytes = 256U * 1024U,
    .page_bytes = PAGE_BYTES,
    .workspace = workspace,
    .workspace_bytes = sizeof(workspace),
    .instructions_per_tick_q16 = 10240U, /* a tick is 40 ns; an emulated instruction, 256 ns */
};

void board_start(void) {
    UART_DIVIDER = CLOCK_HZ / 115200U;
    UART_CONTROL = UART_TX | UART_RX | UART_RX_INTERRUPT_ENABLE;
    (void)UART_DATA; /* QEMU passes on bytes sent during a reset only after a read */
    wake_on_interrupt(UART_RX_INTERRUPT);
    TIMER_RELOAD = UINT32_MAX;
    TIMER_CONTROL = 1U;
}

bool board_uart_read(uint8_t *byte) {
    const bool waiting = (UART_STATE & UART_RX) != 0U;
    if (waiting) {
        UART_CLEAR_INTERRUPT = UART_RX;
        *byte = (uint8_t)UART_DATA;
    }
    return waiting;
}

void board_uart_write(uint8_t byte) {
    while ((UART_STATE & UART_TX) != 0U) {
    }
    UART_DATA = byte;
}

/* This board's code memory is RAM. It is made to behave as flash: a write only clears bits. */
void board_flash_erase(uint32_t page_offset) {
    memset(&storage_start[page_offset], 0xFF, PAGE_BYTES);
}

void board_flash_write(uint32_t offset, const uint8_t *bytes, uint32_t size) {
    for (uint32_t i = 0U; i < size; i++) {
        storage_start[offset + i] &= bytes[i];
    }
}

uint32_t board_ticks(void) {
    return ~TIMER_VALUE;
}
