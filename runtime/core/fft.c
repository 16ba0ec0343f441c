/* A radix-4 Stockham FFT. Every sum is halved, so nothing can overflow 16 bits. */
#include "kernels.h"

#ifndef SAYSO_ARM_DSP

#define QUARTER (SAYSO_FFT_POINTS / 4u)

static inline sayso_complex half_sum(sayso_complex a, sayso_complex b) {
    const sayso_complex sum = {(int16_t)((a.re + b.re) >> 1), (int16_t)((a.im + b.im) >> 1)};
    return sum;
}

static inline sayso_complex half_difference(sayso_complex a, sayso_complex b) {
    const sayso_complex rest = {(int16_t)((a.re - b.re) >> 1), (int16_t)((a.im - b.im) >> 1)};
    return rest;
}

static inline sayso_complex times_minus_i(sayso_complex a) {
    const sayso_complex turned = {a.im, (int16_t)-a.re};
    return turned;
}

static inline sayso_complex rotate(sayso_complex a, sayso_complex by_q15) {
    const sayso_complex turned = {
        (int16_t)shift_rounded((a.re * by_q15.re) - (a.im * by_q15.im), 15u),
        (int16_t)shift_rounded((a.re * by_q15.im) + (a.im * by_q15.re), 15u)};
    return turned;
}

static inline void pass(const sayso_complex *in, sayso_complex *out, uint32_t stride) {
    for (uint32_t first = 0u; first < QUARTER; first += stride) {
        for (uint32_t i = first; i < (first + stride); i++) {
            const sayso_complex even = half_sum(in[i], in[i + (2u * QUARTER)]);
            const sayso_complex even_rest = half_difference(in[i], in[i + (2u * QUARTER)]);
            const sayso_complex odd = half_sum(in[i + QUARTER], in[i + (3u * QUARTER)]);
            const sayso_complex odd_rest =
                times_minus_i(half_difference(in[i + QUARTER], in[i + (3u * QUARTER)]));
            sayso_complex second = half_sum(even_rest, odd_rest);
            sayso_complex third = half_difference(even, odd);
            sayso_complex fourth = half_difference(even_rest, odd_rest);
            if (stride < QUARTER) {
                second = rotate(second, sayso_circle[2u * first]);
                third = rotate(third, sayso_circle[4u * first]);
                fourth = rotate(fourth, sayso_circle[6u * first]);
            }
            sayso_complex *to = &out[i + (3u * first)];
            to[0] = half_sum(even, odd);
            to[stride] = second;
            to[2u * stride] = third;
            to[3u * stride] = fourth;
        }
    }
}

void sayso_fft(sayso_complex *points, sayso_complex *spare) {
#ifdef SAYSO_AVX2
    if (SAYSO_HAS_AVX2()) {
        sayso_fft_avx2(points, spare);
        return;
    }
#endif
    pass(points, spare, 1u);
    pass(spare, points, 4u);
    pass(points, spare, 16u);
    pass(spare, points, 64u);
}

static inline uint32_t squared(int32_t re, int32_t im) {
    return (uint32_t)(re * re) + (uint32_t)(im * im);
}

void sayso_real_power(const sayso_complex *points, uint32_t *power) {
#ifdef SAYSO_AVX2
    if (SAYSO_HAS_AVX2()) {
        sayso_real_power_avx2(points, power);
        return;
    }
#endif
    power[0] = 0u; /* no band uses DC */
    for (uint32_t k = 1u; k <= (SAYSO_FFT_POINTS / 2u); k++) {
        const uint32_t mirror = SAYSO_FFT_POINTS - k;
        const sayso_complex conjugate = {points[mirror].re, (int16_t)-points[mirror].im};
        const sayso_complex even = half_sum(points[k], conjugate);
        const sayso_complex odd =
            rotate(half_difference(points[k], conjugate), sayso_circle[k + (2u * QUARTER)]);
        power[k] = squared(even.re + odd.re, even.im + odd.im);
        power[mirror] = squared(even.re - odd.re, even.im - odd.im);
    }
}

#endif
