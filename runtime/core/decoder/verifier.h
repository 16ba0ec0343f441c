/* The second pass: a decoded word is aligned again, and the mean of each state's features is
 * compared with the template. -DSAYSO_NO_VERIFIER compiles it out. */
#ifndef SAYSO_VERIFIER_H
#define SAYSO_VERIFIER_H

#include "align.h"
#include "lattice.h"

#define SAYSO_ONE 256 /* evidence is Q8 */

uint32_t sayso_verifier_scratch_bytes(const sayso_model *model);

/* Fills in the evidence that needs states. `first` is the template's first state, and the link's
 * speaker must be known. Returns the word's frames, less any pause. */
int32_t sayso_compare_states(const sayso_model *model, const sayso_history *history,
                             const sayso_link *link, uint32_t first, void *scratch,
                             int16_t *evidence);

/* Q8: the correlation of two frames' features. */
int32_t sayso_likeness(const sayso_history *history, uint32_t one, uint32_t other);

/* A frame weighs as much as it holds speech. */
static inline int32_t speech_weight(int32_t activity) {
    return 1 + most(activity - 20, 0);
}

/* Rounded towards zero, with the unsigned division that a Cortex-M0 needs anyway. */
static inline int32_t divide(int32_t value, int32_t by) {
    const int32_t size = (int32_t)((uint32_t)most(value, -value) / (uint32_t)most(by, 1));
    return (value < 0) ? -size : size;
}

/* Q8: from 0 at 0 to 1 at `full`. */
static inline int32_t ramp(int32_t value, int32_t full) {
    return divide(SAYSO_ONE * clamp(value, 0, full), full);
}

#endif
