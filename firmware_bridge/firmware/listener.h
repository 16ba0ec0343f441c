/* The application: one recogniser, fed by the microphone unless the host has borrowed it. */
#ifndef LISTENER_H
#define LISTENER_H

#include "store.h"

/* Timer ticks spent in sayso_process since the model started. */
typedef struct {
    uint64_t samples;
    uint64_t ticks;
    uint32_t worst_frame_ticks;
    uint32_t samples_in_frame;
    uint32_t ticks_in_frame;
} work_meter;

typedef struct {
    sayso *recognizer; /* NULL without a model */
    uint32_t hop;
    uint32_t patience; /* microphone samples after which a silent host loses the recogniser */
    uint32_t loan;     /* what is left of them; 0 while the microphone is heard */
    work_meter work;
} audio_listener;

/* Starts on the store's active model, if there is one. */
void listener_start(audio_listener *listener, const model_store *store);

/* Takes what the microphone has; false if that was nothing. */
bool listener_poll(audio_listener *listener);

/* The host's audio. The loan ends when listener_flush returns false. */
void listener_lend(audio_listener *listener, sayso_mode mode);
bool listener_process(audio_listener *listener, const int16_t **samples, size_t *count,
                      sayso_event *event);
bool listener_flush(audio_listener *listener, sayso_event *event);

#endif
