/* Answers the host's requests between pieces of audio. */
#ifndef LOADER_H
#define LOADER_H

#include "reply.h"

typedef struct {
    frame_reader request;
    reply_buffer reply;    /* kept, to answer a repeated request without acting twice */
    uint32_t answered_crc; /* of the request that it answers */
    model_store store;
    audio_listener listener;
} serial_loader;

/* Starts listening with the model in flash, if there is one. */
void loader_start(serial_loader *loader);

/* Serves the microphone, then the UART; false if neither had anything. */
bool loader_poll(serial_loader *loader);

#endif
