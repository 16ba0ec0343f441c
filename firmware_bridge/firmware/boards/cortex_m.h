/* What the Cortex-M ports share. */
#ifndef CORTEX_M_H
#define CORTEX_M_H

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

/* Placed by the linker script, after the firmware. */
extern uint8_t storage_start[];

/* Lets this interrupt end board_wait. Interrupts stay masked, so it needs no handler. */
void wake_on_interrupt(uint32_t number);

#endif
