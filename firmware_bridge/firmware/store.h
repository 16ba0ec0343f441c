/* Two model slots in flash. A slot counts only once its record is written, which comes last, and
 * an upload never touches the active slot: whenever power fails, one whole model is left. */
#ifndef STORE_H
#define STORE_H

#include "sayso.h"

typedef struct {
    const uint8_t *model; /* the active one, or NULL */
    sayso_model_info info;
    uint32_t generation; /* of its record; 0 without a model */
    uint32_t spare_slot;
    uint32_t upload_size; /* 0 while no upload is open */
    uint32_t upload_crc;
    uint32_t written;
} model_store;

/* Finds the newest model that this board can run. Writes nothing. */
void store_open(model_store *store);

/* These return a STATUS_ of protocol.h. */
uint32_t store_begin(model_store *store, uint32_t size, uint32_t crc);
uint32_t store_write(model_store *store, uint32_t offset, const uint8_t *bytes, uint32_t size);
uint32_t store_commit(model_store *store);

#endif
