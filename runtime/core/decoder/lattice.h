/* The word ends that paths have passed, and the best path that waits at each grammar node. */
#ifndef SAYSO_LATTICE_H
#define SAYSO_LATTICE_H

#include "scores.h"

#define SAYSO_NONE UINT8_MAX
#define SAYSO_NO_WORD UINT16_MAX
#define SAYSO_WAITING_NODES 12u
#define SAYSO_LONGEST_CHAIN 32u

/* What the evidence says. */
typedef struct {
    int16_t odds;        /* log odds that the word is right */
    int16_t phrase_odds; /* the same if it turns out to be one of several */
    int16_t alone_odds;  /* that no other word came just before it... */
    int16_t gap_odds;    /* ...and the same since the path's previous word */
    int16_t score_q12;   /* see sayso_event */
    int16_t margin_q12;
    sayso_speaker speaker;
} sayso_findings;

/* A word, and through `previous` all that came before it. */
typedef struct {
    int32_t total; /* the path's score at its end */
    int32_t rival; /* that of the best path with another word in its place */
    uint32_t end;  /* the frame after its last */
    sayso_findings findings;
    int16_t score;   /* its own part of the total */
    uint16_t frames; /* 0 in a free slot */
    uint16_t word;
    uint16_t competitor;
    uint16_t state; /* by which it left its template */
    uint16_t node;
    uint8_t previous;
    uint8_t depth;        /* words on the path */
    uint8_t phrase_words; /* of which this phrase's */
    bool verified;
    bool reachable;
    bool may_grow; /* a longer word was found to be waiting for more */
} sayso_link;

typedef struct {
    sayso_link *links;
    uint8_t waiting[SAYSO_WAITING_NODES]; /* links, each at another node; or SAYSO_NONE */
} sayso_lattice;

/* Where words may start in this frame. */
typedef struct {
    int32_t score;
    uint16_t node;
    uint8_t link;
    bool opens_phrase;
} sayso_origin;

static inline uint32_t start_of(const sayso_link *link) {
    return link->end - link->frames;
}

void sayso_lattice_clear(sayso_lattice *lattice, const sayso_model *model);

/* Frees the links that are neither waiting, nor marked `reachable`, nor behind such a one. */
void sayso_lattice_sweep(sayso_lattice *lattice, const sayso_model *model);

uint32_t sayso_lattice_room(const sayso_lattice *lattice, const sayso_model *model);

/* Takes in a word that has just ended. `best` is the best score of any path now. */
void sayso_lattice_arrive(sayso_lattice *lattice, const sayso_model *model, sayso_link *word,
                          int32_t best);

/* A path's score if the utterance ends after it. */
int32_t sayso_final_score(const sayso_model *model, const sayso_link *link);

/* The last link of the best path so far, or SAYSO_NONE. */
uint32_t sayso_lattice_best(const sayso_lattice *lattice, const sayso_model *model,
                            bool prefers_complete);

/* Lists the origins by node, the start first, and returns how many. With `one_phrase`, a phrase
 * opens only at the start of the path. `origins` has room for SAYSO_WAITING_NODES + 1. */
uint32_t sayso_lattice_origins(const sayso_lattice *lattice, const sayso_model *model, uint32_t now,
                               bool one_phrase, sayso_origin *origins);

#endif
