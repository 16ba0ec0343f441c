/* Little-endian numbers in byte buffers. */
#ifndef WIRE_H
#define WIRE_H

#include <stdint.h>

static inline uint32_t wire_read16(const uint8_t *bytes) {
    return (uint32_t)bytes[0] | ((uint32_t)bytes[1] << 8U);
}

static inline uint32_t wire_read32(const uint8_t *bytes) {
    return wire_read16(bytes) | (wire_read16(&bytes[2]) << 16U);
}

static inline void wire_write32(uint8_t *bytes, uint32_t value) {
    for (uint32_t i = 0U; i < 4U; i++) {
        bytes[i] = (uint8_t)(value >> (8U * i));
    }
}

#endif
