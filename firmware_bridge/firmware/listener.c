#include "listener.h"

#include <string.h>

#include "board.h"

#define PATIENCE_SECONDS 3U

void listener_start(audio_listener *listener, const model_store *store) {
    const sayso_model_info *info = &store->info;
    (void)memset(listener, 0, sizeof(*listener));
    if (store->model != NULL) {
        if (sayso_init(&listener->recognizer, board.workspace, board.workspace_bytes, store->model,
                       info->size, info->sample_rate) == SAYSO_OK) {
            listener->hop = info->hop;
            listener->patience = PATIENCE_SECONDS * info->sample_rate;
            board_audio_start(info->sample_rate);
        }
    }
}

static void restart(audio_listener *listener, uint32_t loan) {
    sayso_reset(listener->recognizer);
    listener->loan = loan;
    listener->work.samples_in_frame = 0U;
    listener->work.ticks_in_frame = 0U;
}

static void account(work_meter *work, uint32_t hop, uint32_t samples, uint32_t ticks) {
    work->samples += samples;
    work->ticks += ticks;
    work->samples_in_frame += samples;
    work->ticks_in_frame += ticks;
    if (work->ticks_in_frame > work->worst_frame_ticks) {
        work->worst_frame_ticks = work->ticks_in_frame;
    }
    if (work->samples_in_frame == hop) {
        work->samples_in_frame = 0U;
        work->ticks_in_frame = 0U;
    }
}

/* sayso_process, cut at frame boundaries so that each frame is timed by itself. */
static bool process_timed(audio_listener *listener, const int16_t **samples, size_t *count,
                          sayso_event *event) {
    bool heard;
    do {
        const size_t room = (size_t)listener->hop - listener->work.samples_in_frame;
        const size_t offered = (*count < room) ? *count : room;
        size_t left = offered;
        const uint32_t started = board_ticks();
        heard = sayso_process(listener->recognizer, samples, &left, event);
        const uint32_t ticks = board_ticks() - started;
        account(&listener->work, listener->hop, (uint32_t)(offered - left), ticks);
        *count -= offered - left;
    } while (!heard && (*count > 0U));
    return heard;
}

bool listener_poll(audio_listener *listener) {
    const int16_t *samples = NULL;
    size_t count = (listener->recognizer != NULL) ? board_audio_read(&samples) : 0U;
    const bool any = count > 0U;
    if (any && (listener->loan == 0U)) {
        sayso_event event;
        while (process_timed(listener, &samples, &count, &event)) {
            board_on_command(&event);
        }
    } else if (any && (listener->loan <= count)) {
        restart(listener, 0U);
    } else {
        listener->loan -= (uint32_t)count;
    }
    return any;
}

void listener_lend(audio_listener *listener, sayso_mode mode) {
    restart(listener, listener->patience);
    sayso_set_mode(listener->recognizer, mode);
}

bool listener_process(audio_listener *listener, const int16_t **samples, size_t *count,
                      sayso_event *event) {
    listener->loan = listener->patience;
    return process_timed(listener, samples, count, event);
}

bool listener_flush(audio_listener *listener, sayso_event *event) {
    const bool heard = sayso_flush(listener->recognizer, event);
    if (!heard) {
        restart(listener, 0U);
    }
    return heard;
}
