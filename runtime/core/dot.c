/* The matrix product behind the encoder, the projection and the correlations. */
#include "kernels.h"

#ifndef SAYSO_ARM_DSP

static inline int32_t unbiased(int8_t stored) {
    return (int32_t)(uint8_t)stored - 128;
}

void sayso_dot_rows(const int8_t *matrix, uint32_t rows, uint32_t width, const int8_t *vector,
                    int32_t *sums) {
#ifdef SAYSO_AVX2
    if (SAYSO_HAS_AVX2()) {
        sayso_dot_rows_avx2(matrix, rows, width, vector, sums);
        return;
    }
#endif
    for (uint32_t row = 0u; row < rows; row++) {
        const int8_t *weights = &matrix[((row & ~7u) * width) + ((row & 7u) * 4u)];
        int32_t sum = 0;
        for (uint32_t i = 0u; i < width; i += 4u) {
            const int8_t *four = &weights[8u * i];
            sum += (unbiased(four[0]) * vector[i]) + (four[1] * vector[i + 1u]) +
                   (unbiased(four[2]) * vector[i + 2u]) + (four[3] * vector[i + 3u]);
        }
        sums[row] = sum;
    }
}

#endif
