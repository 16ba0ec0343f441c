#include "verifier.h"

#include <string.h>

#define AUDIBLE_EXCESS 24 /* 9 dB: a state with this much counts in full */
#define LOUD 27           /* 20 dB below the word's voice, a state no longer counts as loud */
#define UNCLEAR 38        /* activity */
#define CLEAR 114
#define MOST_DWELL 10

/* The scratch memory's fixed part. Correlations, cells, tiles and moves follow it. */
typedef struct {
    int32_t sums[SAYSO_MAX_DIMENSIONS];
    int8_t vector[SAYSO_MAX_DIMENSIONS];
} state_scratch;

/* One wrong sound, which a mean would hide, shows in the worst two states in a row. */
#define FIRST_PAIRED SAYSO_WORD_MISMATCH
#define PAIRED (((uint32_t)SAYSO_WORD_INSERTED + 1u) - (uint32_t)FIRST_PAIRED)

/* Sums over a word's states. */
typedef struct {
    int32_t weights;
    int32_t similarity;
    int32_t expected;
    int32_t squeezed;
    int32_t frames; /* without pauses */
    int16_t last[PAIRED];
    int16_t worst[PAIRED];
} word_sums;

/* Sums over one state's frames. */
typedef struct {
    int32_t frames;
    int32_t activity;
    int32_t excess;
    int32_t filler;
    int32_t below; /* the word's voice */
} state_sums;

uint32_t sayso_verifier_scratch_bytes(const sayso_model *model) {
    const uint32_t states = model->templates.longest;
    return (uint32_t)sizeof(state_scratch) + model->templates.vector_count +
           (states * (uint32_t)(sizeof(sayso_cell) + sizeof(uint16_t))) +
           (move_bytes(states) * (uint16_t)model->parameters.history_frames);
}

#ifndef SAYSO_NO_VERIFIER

SAYSO_VECTORISED static void add_features(int32_t *restrict sums, const int8_t *restrict features,
                                          uint32_t count) {
    SAYSO_FOR_EACH (i, count) {
        sums[i] += features[i];
    }
}

/* Of a sum of feature vectors of `total` frames. */
static int32_t length_of(const int32_t *sums, uint32_t count, int32_t total) {
    const uint32_t bits = bit_length((uint32_t)total >> 4);
    uint32_t squares = 0u;
    SAYSO_FOR_EACH (i, count) {
        squares += (uint32_t)((sums[i] >> bits) * (sums[i] >> bits));
    }
    return (int32_t)(square_root(squares) << bits);
}

SAYSO_VECTORISED int32_t sayso_likeness(const sayso_history *history, uint32_t one,
                                        uint32_t other) {
    const int8_t *first = features_at(history, one);
    const int8_t *second = features_at(history, other);
    int32_t product = 0;
    SAYSO_FOR_EACH (i, history->dimensions) {
        product += first[i] * second[i];
    }
    return product >> 6;
}

SAYSO_VECTORISED static void add_state(word_sums *word, const sayso_model *model, uint32_t state,
                                       const state_sums *own, state_scratch *scratch) {
    const sayso_templates *templates = &model->templates;
    sayso_unpack_vector(templates, state_vector(templates, state), scratch->vector);
    int32_t product = 0;
    SAYSO_FOR_EACH (i, templates->dimensions) {
        product += scratch->sums[i] * scratch->vector[i];
    }
    const int32_t length = length_of(scratch->sums, templates->dimensions, own->frames);
    const int32_t similarity = clamp(divide(product, length / 2), -SAYSO_ONE, SAYSO_ONE);
    const int32_t activity = divide(own->activity, own->frames);
    const int32_t below = divide(own->below, own->frames);
    const int32_t audible = ramp(divide(own->excess, own->frames), AUDIBLE_EXCESS);
    const int32_t frames = least(own->frames, 2 * model->parameters.dwell_limit);
    const int32_t shortfall = state_expected(templates, state) - similarity;
    const int32_t paired[PAIRED] = {
        (shortfall * audible) >> 8,
        (divide(own->filler, own->frames) * ramp(LOUD - below, LOUD)) >> 7,
        (least(frames, MOST_DWELL) * audible * ramp(activity - UNCLEAR, CLEAR - UNCLEAR)) >> 10};
    for (uint32_t i = 0u; i < PAIRED; i++) {
        word->worst[i] = (int16_t)most(word->worst[i], (paired[i] + word->last[i]) >> 1);
        word->last[i] = (int16_t)paired[i];
    }
    const int32_t weight = speech_weight(activity);
    word->weights += weight;
    word->similarity += weight * similarity;
    word->expected += weight * state_expected(templates, state);
    word->squeezed += (own->frames == 1) ? 1 : 0;
    word->frames += frames;
}

static void align(const sayso_model *model, const sayso_history *history, const sayso_link *link,
                  const sayso_trellis *trellis, int8_t *correlations, uint8_t *moves) {
    const sayso_templates *templates = &model->templates;
    uint16_t *tiles = (uint16_t *)(void *)&trellis->cells[templates->longest];
    const uint32_t tile_count = sayso_trellis_tiles(trellis, tiles);
    sayso_cell entry = {0, 0u, 0u};
    sayso_trellis_clear(trellis);
    for (uint32_t i = 0u; i < link->frames; i++) {
        const uint32_t frame = start_of(link) + i;
        sayso_dot_tiles(templates->vectors, templates->dimensions, features_at(history, frame),
                        tiles, tile_count, correlations);
        const sayso_scores scores =
            sayso_scores_of(&model->parameters, frame_at(history, frame), correlations);
        sayso_trellis_advance(trellis, &scores, entry, &moves[i * move_bytes(trellis->count)]);
        entry.score = SAYSO_DEAD;
    }
}

/* Follows the path back from its end, state by state. */
static word_sums compare(const sayso_model *model, const sayso_history *history,
                         const sayso_link *link, const sayso_trellis *trellis, const uint8_t *moves,
                         state_scratch *scratch) {
    word_sums word;
    (void)memset(&word, 0, sizeof(word));
    uint32_t left = link->frames;
    for (uint32_t state = trellis->count; (state > 0u) && (left > 0u); state--) {
        state_sums own = {0, 0, 0, 0, 0};
        (void)memset(scratch->sums, 0, sizeof(scratch->sums));
        do {
            left--;
            const uint32_t frame = start_of(link) + left;
            add_features(scratch->sums, features_at(history, frame), history->dimensions);
            own.frames++;
            const sayso_frame *heard = frame_at(history, frame);
            own.activity += heard->activity;
            own.excess += heard->excess;
            own.filler += heard->filler;
            own.below += link->findings.speaker.voice - heard->level;
        } while ((left > 0u) && !has_moved(&moves[left * move_bytes(trellis->count)], state - 1u));
        add_state(&word, model, trellis->first + state - 1u, &own, scratch);
    }
    return word;
}

int32_t sayso_compare_states(const sayso_model *model, const sayso_history *history,
                             const sayso_link *link, uint32_t first, void *scratch,
                             int16_t *evidence) {
    const sayso_templates *templates = &model->templates;
    int8_t *correlations = &((int8_t *)scratch)[sizeof(state_scratch)];
    sayso_cell *cells = (sayso_cell *)(void *)&correlations[templates->vector_count];
    uint8_t *moves = &((uint8_t *)&cells[templates->longest])[2u * templates->longest];
    const sayso_trellis trellis = {templates, cells, first, (link->state + 1u) - first};
    align(model, history, link, &trellis, correlations, moves);
    const word_sums word = compare(model, history, link, &trellis, moves, (state_scratch *)scratch);
    evidence[SAYSO_WORD_SIMILARITY] = (int16_t)divide(word.similarity, word.weights);
    evidence[SAYSO_WORD_EXPECTED] = (int16_t)divide(word.expected, word.weights);
    (void)memcpy(&evidence[FIRST_PAIRED], word.worst, sizeof(word.worst));
    evidence[SAYSO_WORD_PACE] = (int16_t)divide(128 * word.frames, (int32_t)trellis.count);
    evidence[SAYSO_WORD_SQUEEZE] =
        (int16_t)divide(SAYSO_ONE * word.squeezed, (int32_t)trellis.count);
    return word.frames;
}

#endif
