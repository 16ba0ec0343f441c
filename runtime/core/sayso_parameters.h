/* The numbers that steer decoding, and the evidence that the confidence weighs. A model holds them
 * as they stand here, 16 bits each; the trainer takes the layout from this file.
 *
 * Correlations and path scores are Q7, times are frames of 20 ms, and log odds are Q8 bits.
 */
#ifndef SAYSO_PARAMETERS_H
#define SAYSO_PARAMETERS_H

#include <stdint.h>

/* A state's flags. */
#define SAYSO_STATE_LAST 1
#define SAYSO_STATE_EXIT 2  /* the word may end here */
#define SAYSO_STATE_PAUSE 4 /* the speaker may pause here */
#define SAYSO_STATE_ONSET 8 /* one of a word's first, which have a narrower beam */
#define SAYSO_MAX_TEMPLATE_STATES 255

/* Marks a rule in a grammar's accepts as one that may be found inside running speech. */
#define SAYSO_RULE_SPOTTED 32768

/* The frames on each side of an utterance in which other speech counts against it. */
#define SAYSO_CONTEXT_FRAMES 35

/* On whether a word is the one that was said. All are Q8; docs/method.md has the equations. */
typedef enum {
    SAYSO_WORD_BIAS,
    SAYSO_WORD_SIMILARITY, /* of the states' mean features with the template */
    SAYSO_WORD_EXPECTED,   /* the similarity that its augmented examples reach */
    SAYSO_WORD_MISMATCH,   /* the worst shortfall from that, over two audible states */
    SAYSO_WORD_RIVAL,      /* the best filler score over two loud states */
    SAYSO_WORD_INSERTED,   /* the most clear speech in two states: a sound too many */
    SAYSO_WORD_PACE,       /* the frames a state */
    SAYSO_WORD_SCORE,      /* the path score a frame */
    SAYSO_WORD_FILLER,     /* the filler score a frame */
    SAYSO_WORD_MARGIN,     /* the lead over the competitor, a frame */
    SAYSO_WORD_LEAD,       /* the same in all, as far as it is close */
    SAYSO_WORD_LENGTH,     /* log2 of how much speech it holds */
    SAYSO_WORD_LONG, /* the same beyond a usual word's, since a sentence is seldom met by chance */
    SAYSO_WORD_ACTIVITY,  /* the mean speech activity */
    SAYSO_WORD_SNR,       /* the mean excess over the noise floor */
    SAYSO_WORD_STRETCH,   /* log2 of its frames over the usual */
    SAYSO_WORD_SQUEEZE,   /* the share of states that got one frame */
    SAYSO_WORD_GRAIN,     /* log2 of the usual frames a state, which a config may change */
    SAYSO_WORD_VARIANT,   /* 1 for a template from noisy takes or from phrases */
    SAYSO_WORD_SPREAD,    /* how far its takes lie apart */
    SAYSO_WORD_FEW_TAKES, /* 1 over their number */
    SAYSO_WORD_EVIDENCE_COUNT
} sayso_word_evidence;

/* On whether a gap beside a word is free of other words. */
typedef enum {
    SAYSO_GAP_BIAS,
    SAYSO_GAP_SPEECH,     /* the most near speech in any 80 ms */
    SAYSO_GAP_AMOUNT,     /* the root of all of it */
    SAYSO_GAP_VOICE,      /* the most speech in any 80 ms, near or far */
    SAYSO_GAP_ENDING,     /* the same in its last 120 ms */
    SAYSO_GAP_CHANGE,     /* the root of all that its features change by, over 60 ms */
    SAYSO_GAP_STEADINESS, /* its features' correlation over 60 ms: high in a held "uh" */
    SAYSO_GAP_SWING,      /* its level's change over that time: high in words */
    SAYSO_GAP_EVIDENCE_COUNT
} sayso_gap_evidence;

/* All but the weights are from 0 to 4096. */
typedef struct {
    /* Memory */
    int16_t token_count;    /* the active set's limit; at least 16 */
    int16_t link_count;     /* word ends remembered; 8 to 254 */
    int16_t history_frames; /* 64 to 1024; a longer word cannot be accepted */
    int16_t second_pass;    /* 1 or 0; it needs the features of all those frames */

    /* The filler score: a base, and Q7 shares of the best noise filler and the best of any */
    int16_t filler_base;
    int16_t noise_share;
    int16_t filler_share;

    /* Speech activity: 127 less the best noise filler, plus a Q4 share of the excess */
    int16_t excess_share;
    int16_t speech_level; /* more than this is speech */
    int16_t near_range;   /* it is near if within so many steps of 0.75 dB of the command... */
    int16_t contrast;     /* ...and so many above the background */

    /* Decoding */
    int16_t dwell_limit;     /* frames in one state after which staying only loses; to 127 */
    int16_t linger_cost;     /* the least that it then loses */
    int16_t pause_cost;      /* what a silent frame loses where a pause is allowed */
    int16_t word_cost;       /* so that one long word beats two short ones */
    int16_t restart_cost;    /* for another phrase in the same utterance */
    int16_t incomplete_cost; /* for breaking a phrase off */
    int16_t beam;
    int16_t onset_beam;
    int16_t listening_tokens; /* when listening, the limit is this and 3 for every 4 templates */
    int16_t wake_level;       /* the search rests while there is no more activity than this */

    /* End-pointing: the trailing silence after... */
    int16_t closed_wait;   /* ...a word that nothing can follow */
    int16_t phrase_wait;   /* ...several such, so that one too many is noticed */
    int16_t open_wait;     /* ...a command that could go on */
    int16_t longest_pause; /* ...an incomplete phrase; also the limit between its words */
    int16_t longer_share;  /* Q7 of a word's score, within which a longer word could go on */
    int16_t hold_level;    /* the wait goes on while there is more activity than this... */
    int16_t onset_rise;    /* ...or the level rises by more steps of 0.75 dB */

    /* The verdict */
    int16_t sensitivity_percent;                       /* what a recogniser starts with */
    int16_t threshold;                                 /* log odds, at a sensitivity of 50 % */
    int16_t word_weights[SAYSO_WORD_EVIDENCE_COUNT];   /* for a word said alone... */
    int16_t phrase_weights[SAYSO_WORD_EVIDENCE_COUNT]; /* ...and for one of several */
    int16_t inner_weight; /* for lying between two others, which wear it down */
    int16_t spot_weight;  /* for a command that is sought in running speech */
    int16_t before_weights[SAYSO_GAP_EVIDENCE_COUNT];     /* for a gap before a word... */
    int16_t hesitation_weights[SAYSO_GAP_EVIDENCE_COUNT]; /* ...or an "uh" in it */
    int16_t after_weights[SAYSO_GAP_EVIDENCE_COUNT];      /* for the gap after the last */
} sayso_parameters;

#endif
