#include "history.h"

#define SPEECH_BANDS 24u /* up to 4 kHz, which every channel passes */
#define TILT_Q8 51       /* 0.6 dB a band, which takes back the pre-emphasis */

void sayso_measure_frame(sayso_frame *frame, const int16_t *column, const int8_t *normalised) {
    int32_t level = 0;
    int32_t excess = 0;
    for (uint32_t band = 1u; band < SPEECH_BANDS; band++) {
        level = most(level, column[band] - (TILT_Q8 * (int32_t)band));
        excess += normalised[SAYSO_BAND_SLOTS + band];
    }
    frame->level = (uint8_t)(level >> 6);
    frame->excess = (uint8_t)((excess * 11) >> 8);
}

uint32_t sayso_voice_level(const sayso_history *history, uint32_t first, uint32_t end) {
    int32_t highest = 0;
    int32_t sum = 0;
    for (int32_t i = 0; i < frames_between(first, end); i++) {
        const uint32_t frame = first + (uint32_t)i;
        sum += frame_at(history, frame)->level -
               ((i < SAYSO_RUN) ? 0 : frame_at(history, frame - (uint32_t)SAYSO_RUN)->level);
        highest = most(highest, sum);
    }
    return (uint32_t)highest / (uint32_t)clamp(frames_between(first, end), 1, SAYSO_RUN);
}

uint32_t sayso_background_level(const sayso_history *history, uint32_t first) {
    int32_t lowest = SAYSO_RUN * UINT8_MAX;
    int32_t sum = 0;
    int32_t heard = 0;
    for (int32_t i = 0; i < frames_between(first, history->now); i++) {
        const uint32_t frame = first + (uint32_t)i;
        const int32_t level = frame_at(history, frame)->level;
        heard = (level == 0) ? 0 : (heard + 1); /* 0 also stands for what was never heard */
        sum +=
            level - ((i < SAYSO_RUN) ? 0 : frame_at(history, frame - (uint32_t)SAYSO_RUN)->level);
        lowest = (heard >= SAYSO_RUN) ? least(lowest, sum) : lowest;
    }
    return (uint32_t)lowest / (uint32_t)SAYSO_RUN;
}
