#include "gaps.h"

#include <string.h>

#define CLEAR_SPEECH 56 /* activity beyond the speech level that leaves no doubt */
#define CLEAR_CONTRAST 14
#define LEAST_CONTRAST 6 /* since compressed speech may run on without a dip */
#define HELD 3           /* frames over which a held sound hardly changes */
#define ENDING 6
#define MOST_SWING 12

/* Measures of a frame, in Q8. Those of the last SAYSO_RUN are kept. */
enum { NEAR, VOICE, MEASURES };

static void measure(const sayso_parameters *parameters, const sayso_frame *frame,
                    sayso_speaker speaker, int32_t *measures) {
    const int32_t level = frame->level;
    const int32_t contrast = (level - speaker.background) - parameters->contrast;
    const int32_t voice = ramp(frame->activity - parameters->speech_level, CLEAR_SPEECH) *
                          ramp(most(contrast, LEAST_CONTRAST), CLEAR_CONTRAST);
    measures[VOICE] = voice >> 8;
    const int32_t nearness =
        ramp((level + parameters->near_range) - speaker.voice, parameters->near_range);
    measures[NEAR] = (voice * nearness) >> 16;
}

void sayso_examine_gap(const sayso_parameters *parameters, const sayso_history *history,
                       uint32_t first, uint32_t end, sayso_speaker speaker, int16_t *evidence) {
    int32_t runs[SAYSO_RUN][MEASURES];
    int32_t greatest[MEASURES] = {0};
    int32_t amount = 0;
    int32_t ending = 0;
    int32_t weights = 0;
    int32_t steadiness = 0;
    int32_t swing = 0;
    (void)memset(runs, 0, sizeof(runs));
    for (uint32_t now = first; frames_between(now, end) > 0; now++) {
        const sayso_frame *frame = frame_at(history, now);
        int32_t *own = runs[now % (uint32_t)SAYSO_RUN];
        measure(parameters, frame, speaker, own);
        for (uint32_t i = 0u; i < (uint32_t)MEASURES; i++) {
            greatest[i] = most(greatest[i], runs[0][i] + runs[1][i] + runs[2][i] + runs[3][i]);
        }
        amount += own[NEAR];
        ending += (frames_between(now, end) <= ENDING) ? own[VOICE] : 0;
        const uint32_t earlier = now - (uint32_t)HELD;
        const int32_t weight = least(own[NEAR], runs[earlier % (uint32_t)SAYSO_RUN][NEAR]);
        const int32_t rise = frame->level - frame_at(history, earlier)->level;
        weights += weight;
        swing += weight * least(most(rise, -rise), MOST_SWING);
#ifndef SAYSO_NO_VERIFIER
        if ((parameters->second_pass != 0) && (weight > 0)) {
            steadiness += weight * sayso_likeness(history, now, earlier);
        }
#endif
    }
    evidence[SAYSO_GAP_BIAS] = SAYSO_ONE;
    evidence[SAYSO_GAP_SPEECH] = (int16_t)(greatest[NEAR] / SAYSO_RUN);
    evidence[SAYSO_GAP_AMOUNT] = (int16_t)square_root(64u * (uint32_t)amount);
    evidence[SAYSO_GAP_VOICE] = (int16_t)(greatest[VOICE] / SAYSO_RUN);
    evidence[SAYSO_GAP_ENDING] = (int16_t)(ending / SAYSO_RUN);
    evidence[SAYSO_GAP_CHANGE] =
        (int16_t)square_root((uint32_t)most((SAYSO_ONE * weights) - steadiness, 0));
    weights += SAYSO_ONE / 4; /* so that a few faint frames do not count as a held sound */
    evidence[SAYSO_GAP_STEADINESS] = (int16_t)divide(steadiness, weights);
    evidence[SAYSO_GAP_SWING] = (int16_t)divide(32 * swing, weights);
}
