/* Building the payloads of replies. */
#ifndef REPLY_H
#define REPLY_H

#include "frame.h"
#include "listener.h"

/* The longest payload is a sample count and an event of the longest phrase. */
#define REPLY_MAX_BYTES (FRAME_HEADER_BYTES + 40U + (4U * (uint32_t)SAYSO_MAX_PHRASE_WORDS))

typedef struct {
    uint8_t bytes[REPLY_MAX_BYTES];
    uint32_t size;
} reply_buffer;

void reply_number(reply_buffer *reply, uint32_t number);
void reply_event(reply_buffer *reply, const sayso_event *event);
void reply_info(reply_buffer *reply, const model_store *store, const work_meter *work);

/* The text's whole length, then as much of it from `offset` as fits. */
void reply_text(reply_buffer *reply, sayso_name name, uint32_t offset);

#endif
