#include "encoder.h"

#include <string.h>

#define BLOCK_HEADER_BYTES 4u
#define FILTER_BYTES_PER_CHANNEL 8u /* 16 bits each: three taps in Q10, a bias in Q8 */

void sayso_encoder_read(sayso_reader *reader, sayso_encoder *encoder) {
    const uint32_t width = reader_field(reader, 8u, SAYSO_MAX_LAYER_ROWS);
    encoder->width = (uint16_t)width;
    encoder->block_count = reader_field(reader, 1u, 12u);
    encoder->layers = sayso_layer_read(reader, width, SAYSO_NORMALISED_WIDTH);
    encoder->history_bytes = 0u;
    for (uint32_t block = 0u; block < encoder->block_count; block++) {
        /* A power of two, so that the history's rings survive the frame counter's wrap. */
        const uint32_t dilation = reader_field(reader, 1u, 16u);
        reader_require(reader, (dilation & (dilation - 1u)) == 0u);
        (void)reader_field(reader, 0u, 0u);
        (void)reader_take(reader, FILTER_BYTES_PER_CHANNEL * width);
        (void)sayso_layer_read(reader, width, width);
        encoder->history_bytes = (uint16_t)(encoder->history_bytes + (2u * dilation * width));
    }
}

#ifndef SAYSO_NO_ENCODER

/* The present input takes the oldest one's place. */
static inline void filter(const uint8_t *restrict taps, uint32_t width, int8_t *restrict oldest,
                          const int8_t *restrict middle, sayso_encoder_scratch *restrict scratch) {
    const uint8_t *middle_taps = &taps[2u * width];
    const uint8_t *present_taps = &taps[4u * width];
    const uint8_t *biases = &taps[6u * width];
    SAYSO_FOR_EACH(i, width) {
        const int8_t present = saturate_8(shift_rounded(scratch->residual[i], 4u));
        const int32_t sum_q14 = (read_i16(taps, i) * oldest[i]) +
                                (read_i16(middle_taps, i) * middle[i]) +
                                (read_i16(present_taps, i) * present) + (read_i16(biases, i) * 64);
        oldest[i] = present;
        scratch->rectified[i] = (int8_t)clamp(shift_rounded(sum_q14, 10u), 0, 127);
    }
}

SAYSO_VECTORISED void sayso_encode(const sayso_encoder *encoder, int8_t *history, uint32_t frame,
                                   const int8_t *normalised, sayso_encoder_scratch *scratch,
                                   int8_t *restrict encoded) {
    const uint32_t width = encoder->width;
    (void)memset(scratch->residual, 0, width * sizeof(int16_t));
    const uint8_t *block = sayso_layer_add(encoder->layers, width, SAYSO_NORMALISED_WIDTH,
                                           normalised, scratch->sums, scratch->residual);
    int8_t *ring = history;
    for (uint32_t index = 0u; index < encoder->block_count; index++) {
        const uint32_t dilation = read_u16(block, 0u);
        const uint32_t last_slot = (2u * dilation) - 1u;
        const uint8_t *taps = &block[BLOCK_HEADER_BYTES];
        filter(taps, width, &ring[(frame & last_slot) * width],
               &ring[((frame + dilation) & last_slot) * width], scratch);
        block = sayso_layer_add(&taps[FILTER_BYTES_PER_CHANNEL * width], width, width,
                                scratch->rectified, scratch->sums, scratch->residual);
        ring = &ring[2u * dilation * width];
    }
    for (uint32_t i = 0u; i < width; i++) {
        encoded[i] = saturate_8(shift_rounded(scratch->residual[i], 4u));
    }
}

#endif
