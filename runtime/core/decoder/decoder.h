/* From feature vectors to utterances, in four steps: decode, end-point, verify and decide. */
#ifndef SAYSO_DECODER_H
#define SAYSO_DECODER_H

#include "endpoint.h"
#include "verdict.h"

typedef enum {
    SAYSO_IDLE,       /* frames are only remembered */
    SAYSO_LISTENING,  /* utterances end by themselves */
    SAYSO_ONE_PHRASE, /* until sayso_decoder_end; the phrase is judged like any other */
    SAYSO_BEST_PHRASE /* the same, and a complete phrase wins however weak it is */
} sayso_task;

typedef struct {
    sayso_history history;
    sayso_search search;
    sayso_lattice lattice;
    sayso_ruling ruling;
    sayso_settings settings;
    void *scratch;
    sayso_evidence *log; /* by link; NULL except in batch */
    uint32_t explained;  /* speech before this frame is no part of what follows */
    uint32_t speech_start;
    uint32_t speech_end;
    uint16_t speech_frames; /* since the last utterance */
    uint8_t calm_frames;    /* since the search last had a reason to run */
    uint8_t last;           /* the link that ends the utterance being told */
    bool ended;             /* an utterance is being told */
    bool draining;          /* the audio is over, so only sayso_decoder_end ends one */
    sayso_task task;
} sayso_decoder;

uint32_t sayso_decoder_scratch_bytes(const sayso_model *model);

/* Drops what was heard but not yet decided, and takes up a task from `frames_ago`. */
void sayso_decoder_start(sayso_decoder *decoder, const sayso_model *model, sayso_task task,
                         uint32_t frames_ago);

/* Takes in the frame `history.now`, whose features, level and excess are in the history. Not while
 * an utterance is being told. */
void sayso_decode_frame(sayso_decoder *decoder, const sayso_model *model);

/* Ends the utterance now. */
void sayso_decoder_end(sayso_decoder *decoder, const sayso_model *model);

/* While `ended`: the utterance's next event, with its times in frames. Returns false for a refusal
 * of what was hardly speech. */
bool sayso_decoder_tell(sayso_decoder *decoder, const sayso_model *model, sayso_event *event);

/* Whether speech has been heard that has yet to give its event. */
static inline bool utterance_is_open(const sayso_decoder *decoder) {
    return decoder->speech_frames > 0u;
}

#endif
