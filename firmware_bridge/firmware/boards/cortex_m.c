/* Start-up and sleep for any Cortex-M. */
#include "cortex_m.h"

#include <string.h>

#include "board.h"

#define NVIC_ENABLE REGISTER(0xE000E100U)
#define NVIC_CLEAR_PENDING REGISTER(0xE000E280U)
#define RESET_CONTROL REGISTER(0xE000ED0CU)
#define RESET_REQUEST 0x05FA0004U

extern uint8_t data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];

int main(void);
void on_reset(void);

void on_reset(void) {
    __asm__ volatile("cpsid i");
    memcpy(data_start, data_image, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(bss_end - bss_start));
    main();
}

static void on_fault(void) {
    RESET_CONTROL = RESET_REQUEST;
    for (;;) {
    }
}

__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {on_reset, on_fault, on_fault}};

void wake_on_interrupt(uint32_t number) {
    NVIC_ENABLE = 1U << number;
}

void board_wait(void) {
    __asm__ volatile("wfi");
    NVIC_CLEAR_PENDING = UINT32_MAX;
}
