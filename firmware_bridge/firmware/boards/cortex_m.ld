/* Follows a board's script, which names CODE, STORAGE and RAM. The stack lies lowest in RAM, so
 * that an overflow faults instead of overwriting the recogniser. */
ENTRY(on_reset)

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) . = ALIGN(4); } > CODE
    .ARM.exidx : { *(.ARM.exidx*) } > CODE
    .stack (NOLOAD) : { stack_bottom = .; . += 2K; stack_top = .; } > RAM
    .data : { data_start = .; *(.data*) data_end = .; } > RAM AT > CODE
    .bss (NOLOAD) : { bss_start = .; *(.bss*) *(COMMON) bss_end = .; } > RAM AT > RAM
    data_image = LOADADDR(.data);
    storage_start = ORIGIN(STORAGE);
}
