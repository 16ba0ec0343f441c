/* SLIP frames closed by a CRC-32. docs/protocol.md is the specification. */
#ifndef FRAME_H
#define FRAME_H

#include <stdbool.h>
#include <stdint.h>

#define FRAME_HEADER_BYTES 4U
#define FRAME_CRC_BYTES 4U
#define FRAME_MAX_DATA 640U /* 20 ms of audio at 16 kHz */
#define FRAME_MAX_BYTES (FRAME_HEADER_BYTES + 4U + FRAME_MAX_DATA + FRAME_CRC_BYTES)

typedef enum { FRAME_PENDING, FRAME_COMPLETE, FRAME_DAMAGED } frame_result;

/* All zeros is a reader between frames. */
typedef struct {
    int16_t cells[FRAME_MAX_BYTES / 2U]; /* bytes, typed so that audio is used where it lands */
    uint32_t filled;                     /* stops one past the capacity */
    uint32_t size;                       /* of the complete frame, without its CRC */
    uint32_t crc;                        /* of the complete frame */
    bool escaped;
} frame_reader;

/* A complete frame stays in the reader until the next byte. */
frame_result frame_receive(frame_reader *reader, uint8_t byte);
const uint8_t *frame_bytes(const frame_reader *reader);

/* The complete frame's payload as samples, converted in place to this machine's byte order. */
const int16_t *frame_samples(frame_reader *reader);

void frame_send(const uint8_t *bytes, uint32_t size);

#endif
