/* The last few seconds, frame by frame: what the second pass and the end-pointer look back on. */
#ifndef SAYSO_HISTORY_H
#define SAYSO_HISTORY_H

#include "../model/model.h"

/* All zeros is silence. */
typedef struct {
    uint8_t level;    /* of the strongest band of speech, in steps of 0.75 dB */
    uint8_t excess;   /* the bands' mean over the noise floor, in steps of 0.38 dB */
    uint8_t activity; /* how unlike noise it is, from 0 to 127 */
    int8_t filler;    /* the filler score */
} sayso_frame;

/* Rings. Frame numbers wrap, so only their differences count. */
typedef struct {
    sayso_frame *frames;
    int8_t *features;
    uint32_t now; /* the frame after the newest */
    uint16_t mask;
    uint16_t depth;        /* frames that are remembered */
    uint16_t feature_rows; /* as many and one, or only a few without the second pass */
    uint16_t feature_row;  /* that of the frame `now` */
    uint16_t dimensions;
} sayso_history;

/* The levels are known this many frames before the features, at most. */
#define SAYSO_LOOK_AHEAD ((int32_t)SAYSO_RECENT_COLUMNS)

SAYSO_INLINE int32_t frames_between(uint32_t earlier, uint32_t later) {
    return (int32_t)(later - earlier);
}

SAYSO_INLINE sayso_frame *frame_at(const sayso_history *history, uint32_t frame) {
    return &history->frames[frame & history->mask];
}

/* For `now`, or a frame whose features are still kept. */
SAYSO_INLINE int8_t *features_at(const sayso_history *history, uint32_t frame) {
    const int32_t row = history->feature_row - frames_between(frame, history->now);
    return &history
                ->features[(row + ((row < 0) ? history->feature_rows : 0)) * history->dimensions];
}

static inline void advance_history(sayso_history *history) {
    history->now++;
    history->feature_row++;
    history->feature_row =
        (history->feature_row == history->feature_rows) ? 0u : history->feature_row;
}

static inline bool is_remembered(const sayso_history *history, uint32_t frame) {
    return frames_between(frame, history->now) <= (int32_t)history->depth;
}

/* Fills in a frame's level and excess from its portrait column, raw and normalised. */
void sayso_measure_frame(sayso_frame *frame, const int16_t *column, const int8_t *normalised);

/* Levels, as in `sayso_frame`, over SAYSO_RUN frames. */
typedef struct {
    uint8_t voice; /* a word's highest */
    uint8_t background;
} sayso_speaker;

#define SAYSO_RUN 4 /* frames: shorter than any syllable, and longer than a click */

/* The highest mean level of any run from `first` up to `end`. */
uint32_t sayso_voice_level(const sayso_history *history, uint32_t first, uint32_t end);

/* The lowest mean level of any run from `first` on. */
uint32_t sayso_background_level(const sayso_history *history, uint32_t first);

#endif
