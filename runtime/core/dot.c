/* The matrix product behind the encoder, the projection and the correlations. */
#include "kernels.h"

#ifndef SAYSO_ARM_DSP

#define TILE_ROWS 8u

/* The even weights still carry their 128. */
SAYSO_INLINE void add_row(int32_t *sum, const uint8_t *four, const int32_t *inputs) {
    int32_t total = *sum + (four[0] * inputs[0]);
    SAYSO_SETTLE(total);
    total += (int8_t)four[1] * inputs[1];
    SAYSO_SETTLE(total);
    total += four[2] * inputs[2];
    SAYSO_SETTLE(total);
    total += (int8_t)four[3] * inputs[3];
    SAYSO_SETTLE(total);
    *sum = total;
}

void sayso_dot_rows(const int8_t *matrix, uint32_t rows, uint32_t width, const int8_t *vector,
                    int32_t *sums) {
#ifdef SAYSO_AVX2
    if (SAYSO_HAS_AVX2()) {
        sayso_dot_rows_avx2(matrix, rows, width, vector, sums);
        return;
    }
#endif
    int32_t bias = 0;
    for (uint32_t i = 0u; i < width; i += 2u) {
        bias += 128 * vector[i];
    }
    const uint8_t *tile = (const uint8_t *)matrix;
    for (uint32_t row = 0u; row < rows; row += TILE_ROWS) {
        int32_t eight[TILE_ROWS];
        for (uint32_t i = 0u; i < TILE_ROWS; i++) {
            eight[i] = -bias;
        }
        for (uint32_t i = 0u; i < width; i += 4u) {
            const int32_t inputs[4] = {vector[i], vector[i + 1u], vector[i + 2u], vector[i + 3u]};
            add_row(&eight[0], &tile[0], inputs);
            add_row(&eight[1], &tile[4], inputs);
            add_row(&eight[2], &tile[8], inputs);
            add_row(&eight[3], &tile[12], inputs);
            add_row(&eight[4], &tile[16], inputs);
            add_row(&eight[5], &tile[20], inputs);
            add_row(&eight[6], &tile[24], inputs);
            add_row(&eight[7], &tile[28], inputs);
            tile = &tile[4u * TILE_ROWS];
        }
        for (uint32_t i = 0u; i < TILE_ROWS; i++) {
            sums[row + i] = eight[i];
        }
    }
}

#endif
