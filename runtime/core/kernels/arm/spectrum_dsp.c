/* The FFT for a Cortex-M with the DSP instructions, which work on two 16-bit halves at once. */
#include "../spectrum.h"

#ifdef SAYSO_ARM_DSP
#include "arm.h"

/* The low half of one and the high half of the other. */
SAYSO_INLINE pair mix(pair low, pair high) {
    pair halves;
    __asm__("pkhbt %0, %1, %2" : "=r"(halves) : "r"(low), "r"(high));
    return halves;
}

SAYSO_INLINE pair rotate(pair point, pair by_q15) {
    const int32_t re_q15 = __smlsd(point, by_q15, 1 << 14);
    const uint32_t im_q16 = (uint32_t)__smladx(point, by_q15, 1 << 14) << 1;
    pair turned;
    __asm__("pkhtb %0, %1, %2, asr #15" : "=r"(turned) : "r"(im_q16), "r"(re_q15));
    return turned;
}

SAYSO_INLINE void pass(const sayso_complex *in, sayso_complex *out, uint32_t stride) {
    for (uint32_t first = 0u; first < 64u; first += stride) {
        const pair once = load(&sayso_circle[2u * first]);
        const pair twice = load(&sayso_circle[4u * first]);
        const pair thrice = load(&sayso_circle[6u * first]);
        const sayso_complex *from = &in[first];
        sayso_complex *to = &out[4u * first];
        for (uint32_t left = stride; left > 0u; left--) {
            const pair even = __shadd16(load(&from[0]), load(&from[128]));
            const pair even_rest = __shsub16(load(&from[0]), load(&from[128]));
            const pair odd = __shadd16(load(&from[64]), load(&from[192]));
            const pair odd_rest = __shsub16(load(&from[64]), load(&from[192]));
            const pair second = __shsax(even_rest, odd_rest);
            const pair third = __shsub16(even, odd);
            const pair fourth = __shasx(even_rest, odd_rest);
            store(&to[0], __shadd16(even, odd));
            store(&to[stride], (stride < 64u) ? rotate(second, once) : second);
            store(&to[2u * stride], (stride < 64u) ? rotate(third, twice) : third);
            store(&to[3u * stride], (stride < 64u) ? rotate(fourth, thrice) : fourth);
            from++;
            to++;
        }
    }
}

SAYSO_INLINE void real_power(const sayso_complex *points, uint32_t *power, uint32_t step) {
    uint32_t *rising = power;
    uint32_t *falling = &power[256u / step];
    *rising = 0u;
    SAYSO_UNROLL(2)
    for (uint32_t k = step; k <= 128u; k += step) {
        const pair sum = __shadd16(load(&points[k]), load(&points[256u - k]));
        const pair difference = __shsub16(load(&points[k]), load(&points[256u - k]));
        const pair even = mix(sum, difference);
        const pair odd = rotate(mix(difference, sum), load(&sayso_circle[k + 128u]));
        const pair low = __sadd16(even, odd);
        const pair high = __ssub16(even, odd);
        *++rising = (uint32_t)__smuad(low, low);
        *--falling = (uint32_t)__smuad(high, high);
    }
}

void sayso_power_of_points(sayso_spectrum_scratch *scratch, uint32_t step) {
    pass(scratch->points, scratch->second.spare, 1u);
    pass(scratch->second.spare, scratch->points, 4u);
    pass(scratch->points, scratch->second.spare, 16u);
    pass(scratch->second.spare, scratch->points, 64u);
    real_power(scratch->points, scratch->second.power, step);
}

#endif
