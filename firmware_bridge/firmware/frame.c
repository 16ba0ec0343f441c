#include "frame.h"

#include "board.h"
#include "wire.h"

#define END 0xC0U
#define ESCAPE 0xDBU
#define ESCAPED_END 0xDCU
#define ESCAPED_ESCAPE 0xDDU

const uint8_t *frame_bytes(const frame_reader *reader) {
    return (const uint8_t *)reader->cells;
}

static frame_result close_frame(frame_reader *reader) {
    const uint32_t filled = reader->filled;
    frame_result result = (filled == 0U) ? FRAME_PENDING : FRAME_DAMAGED;
    if ((filled >= (FRAME_HEADER_BYTES + FRAME_CRC_BYTES)) && (filled <= FRAME_MAX_BYTES)) {
        const uint8_t *bytes = frame_bytes(reader);
        reader->size = filled - FRAME_CRC_BYTES;
        reader->crc = sayso_crc32(0U, bytes, reader->size);
        if (reader->crc == wire_read32(&bytes[reader->size])) {
            result = FRAME_COMPLETE;
        }
    }
    reader->filled = 0U;
    return result;
}

static void append(frame_reader *reader, uint8_t byte) {
    uint8_t *bytes = (uint8_t *)reader->cells;
    if (reader->filled < FRAME_MAX_BYTES) {
        bytes[reader->filled] = byte;
    }
    if (reader->filled <= FRAME_MAX_BYTES) {
        reader->filled++;
    }
}

frame_result frame_receive(frame_reader *reader, uint8_t byte) {
    frame_result result = FRAME_PENDING;
    if (byte == END) {
        result = close_frame(reader);
    } else if (reader->escaped) {
        append(reader, (byte == ESCAPED_END) ? END : ESCAPE);
    } else if (byte != ESCAPE) {
        append(reader, byte);
    } else {
        /* The next byte says what this one stands for. */
    }
    reader->escaped = (byte == ESCAPE);
    return result;
}

const int16_t *frame_samples(frame_reader *reader) {
    const uint8_t *bytes = frame_bytes(reader);
    for (uint32_t i = FRAME_HEADER_BYTES / 2U; i < (reader->size / 2U); i++) {
        reader->cells[i] = (int16_t)wire_read16(&bytes[2U * i]);
    }
    return &reader->cells[FRAME_HEADER_BYTES / 2U];
}

static void send_escaped(const uint8_t *bytes, uint32_t size) {
    for (uint32_t i = 0U; i < size; i++) {
        if ((bytes[i] == END) || (bytes[i] == ESCAPE)) {
            board_uart_write(ESCAPE);
            board_uart_write((bytes[i] == END) ? ESCAPED_END : ESCAPED_ESCAPE);
        } else {
            board_uart_write(bytes[i]);
        }
    }
}

void frame_send(const uint8_t *bytes, uint32_t size) {
    uint8_t trailer[FRAME_CRC_BYTES];
    wire_write32(trailer, sayso_crc32(0U, bytes, size));
    board_uart_write(END);
    send_escaped(bytes, size);
    send_escaped(trailer, FRAME_CRC_BYTES);
    board_uart_write(END);
}
