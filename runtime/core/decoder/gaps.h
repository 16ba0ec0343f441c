/* The evidence on whether the frames beside a word hold other words by the same speaker. */
#ifndef SAYSO_GAPS_H
#define SAYSO_GAPS_H

#include "verifier.h"

/* Fills in the evidence on the frames from `first`, which must be remembered, up to `end`. */
void sayso_examine_gap(const sayso_parameters *parameters, const sayso_history *history,
                       uint32_t first, uint32_t end, sayso_speaker speaker, int16_t *evidence);

#endif
