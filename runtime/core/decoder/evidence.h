/* The evidence on a decoded word and on the gaps beside it, weighed by logistic regression. */
#ifndef SAYSO_EVIDENCE_H
#define SAYSO_EVIDENCE_H

#include "verifier.h"

typedef struct {
    int16_t word[SAYSO_WORD_EVIDENCE_COUNT];
    int16_t before[SAYSO_GAP_EVIDENCE_COUNT];
} sayso_evidence;

#define SAYSO_CERTAIN 4096 /* log odds */

/* Fills in the link's findings. `previous` may be NULL. What lies before `explained` is known to be
 * no other speech. A word that the history no longer holds is found to be wrong. */
void sayso_verify(const sayso_model *model, const sayso_history *history, sayso_link *link,
                  const sayso_link *previous, uint32_t explained, void *scratch,
                  sayso_evidence *evidence);

/* Log odds that no other word follows this one, as far as has been heard. */
int32_t sayso_weigh_after(const sayso_model *model, const sayso_history *history,
                          const sayso_link *link, int16_t *evidence);

/* The logistic function, from log odds to Q15. */
uint32_t sayso_chance_q15(int32_t odds);

#endif
