/* Viterbi token passing through the grammar's network of templates, with a bounded active set.
 *
 * A word may start at any frame, and the frames between words score nothing. Tokens outside the
 * beam are dropped, and the beam narrows whenever they would outnumber their limit. Only the
 * states that live tokens can reach are correlated.
 */
#ifndef SAYSO_SEARCH_H
#define SAYSO_SEARCH_H

#include "lattice.h"

#define SAYSO_OPENS_PHRASE 0x80u

typedef struct {
    int32_t score;
    uint16_t state; /* tokens are in order of arc, then state */
    uint16_t arc;
    uint16_t start; /* the word's first frame, modulo 2^16 */
    uint8_t link;   /* the path before the word */
    uint8_t dwell;  /* frames in this state, plus SAYSO_OPENS_PHRASE */
} sayso_token;

typedef struct {
    sayso_token *tokens;
    sayso_token *spare;
    uint8_t *wanted; /* by tile: whether a token can reach it in the next frame */
    uint32_t count;
    uint32_t now; /* the frame to decode next */
    int32_t best; /* of any token */
    int32_t beam;
    uint8_t best_link; /* that token's */
} sayso_search;

void sayso_search_clear(sayso_search *search, const sayso_model *model, uint32_t now);

/* Lists the tiles that the next frame needs, and returns how many. */
uint32_t sayso_search_tiles(sayso_search *search, const sayso_model *model, uint16_t *tiles);

/* One frame. With `one_phrase` it seeks the one best phrase, however weak. */
void sayso_search_advance(sayso_search *search, sayso_lattice *lattice, const sayso_model *model,
                          const sayso_scores *scores, bool one_phrase);

/* Ends the utterance at this link. Phrases go on that have begun since, or that score over
 * `spared`. */
void sayso_search_cut(sayso_search *search, const sayso_link *last, int32_t spared);

static inline int32_t token_age(const sayso_search *search, const sayso_token *token) {
    return (int32_t)(uint16_t)(search->now - token->start);
}

#endif
