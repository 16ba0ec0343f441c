/* The first BBC micro:bit (nRF51822: Cortex-M0, 16 KiB of RAM), as QEMU emulates it. */
#include "board.h"
#include "cortex_m.h"
#include "wire.h"

#define UART_START_RX REGISTER(0x40002000U)
#define UART_START_TX REGISTER(0x40002008U)
#define UART_RX_READY REGISTER(0x40002108U)
#define UART_TX_READY REGISTER(0x4000211CU)
#define UART_ENABLE_INTERRUPTS REGISTER(0x40002304U)
#define UART_ENABLE REGISTER(0x40002500U)
#define UART_TX_PIN REGISTER(0x4000250CU)
#define UART_RX_PIN REGISTER(0x40002514U)
#define UART_RX_DATA REGISTER(0x40002518U)
#define UART_TX_DATA REGISTER(0x4000251CU)
#define UART_BAUD_RATE REGISTER(0x40002524U)
#define UART_ON 4U
#define UART_115200 0x01D7E000U
#define UART_ON_RX_READY 4U
#define UART_INTERRUPT 2U

#define TIMER_START REGISTER(0x40008000U)
#define TIMER_CAPTURE REGISTER(0x40008040U)
#define TIMER_WIDTH REGISTER(0x40008508U)
#define TIMER_PRESCALER REGISTER(0x40008510U)
#define TIMER_CAPTURED REGISTER(0x40008540U)
#define TIMER_32_BITS 3U

#define FLASH_READY REGISTER(0x4001E400U)
#define FLASH_MODE REGISTER(0x4001E504U)
#define FLASH_ERASE_PAGE REGISTER(0x4001E508U)
#define FLASH_READING 0U
#define FLASH_WRITING 1U
#define FLASH_ERASING 2U

static uint64_t workspace[12U * 1024U / sizeof(uint64_t)];

const board_description board = {
    .name = "microbit",
    .storage = storage_start,
    .slot_bytes = 96U * 1024U,
    .page_bytes = 1024U,
    .workspace = workspace,
    .workspace_bytes = sizeof(workspace),
    .instructions_per_tick_q16 = 16000U, /* a tick is 62.5 ns; an emulated instruction, 256 ns */
};

void board_start(void) {
    UART_ENABLE = UART_ON;
    UART_TX_PIN = 24U;
    UART_RX_PIN = 25U;
    UART_BAUD_RATE = UART_115200;
    UART_ENABLE_INTERRUPTS = UART_ON_RX_READY;
    UART_START_RX = 1U;
    UART_START_TX = 1U;
    wake_on_interrupt(UART_INTERRUPT);
    TIMER_WIDTH = TIMER_32_BITS;
    TIMER_PRESCALER = 0U;
    TIMER_START = 1U;
}

bool board_uart_read(uint8_t *byte) {
    const bool waiting = UART_RX_READY != 0U;
    if (waiting) {
        UART_RX_READY = 0U;
        *byte = (uint8_t)UART_RX_DATA;
    }
    return waiting;
}

void board_uart_write(uint8_t byte) {
    UART_TX_DATA = byte;
    while (UART_TX_READY == 0U) {
    }
    UART_TX_READY = 0U;
}

static void await_flash(void) {
    while (FLASH_READY == 0U) {
    }
}

void board_flash_erase(uint32_t page_offset) {
    FLASH_MODE = FLASH_ERASING;
    FLASH_ERASE_PAGE = (uintptr_t)&storage_start[page_offset];
    await_flash();
    FLASH_MODE = FLASH_READING;
}

void board_flash_write(uint32_t offset, const uint8_t *bytes, uint32_t size) {
    FLASH_MODE = FLASH_WRITING;
    for (uint32_t i = 0U; i < size; i += 4U) {
        REGISTER((uintptr_t)&storage_start[offset + i]) = wire_read32(&bytes[i]);
        await_flash();
    }
    FLASH_MODE = FLASH_READING;
}

uint32_t board_ticks(void) {
    TIMER_CAPTURE = 1U;
    return TIMER_CAPTURED;
}
