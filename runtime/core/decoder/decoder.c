#include "decoder.h"

#include <string.h>

#define SETTLING 6      /* frames after a word in which a competitor may yet end */
#define LOOK_BACK 8u    /* frames before the first like speech, in which a word may have begun */
#define LEAST_SPEECH 8u /* frames that make an utterance */
#define ONSET_RANGE 31  /* 23 dB below the voice */
#define LEAST_EXCESS 8u /* 3 dB, which steady noise does not reach */
#define NEAR_MISS_Q12 400u

uint32_t sayso_decoder_scratch_bytes(const sayso_model *model) {
    const uint32_t vectors = model->templates.vector_count;
    return (uint32_t)most(
        (int32_t)(vectors + (2u * (1u + (vectors / SAYSO_TILE_ROWS)))),
        (model->parameters.second_pass != 0) ? (int32_t)sayso_verifier_scratch_bytes(model) : 0);
}

static void forget_utterance(sayso_decoder *decoder, const sayso_model *model) {
    sayso_lattice_clear(&decoder->lattice, model);
    decoder->speech_frames = 0u;
    decoder->ruling.untold = 0u;
    decoder->ended = false;
}

/* The tiles' list lies behind the correlations in the scratch memory. */
static uint16_t *tiles_of(const sayso_decoder *decoder, const sayso_model *model) {
    return (uint16_t *)(void *)&((int8_t *)decoder->scratch)[model->templates.vector_count];
}

static const int8_t *correlate(const sayso_decoder *decoder, const sayso_model *model,
                               uint32_t frame, uint32_t tile_count) {
    int8_t *correlations = (int8_t *)decoder->scratch;
    sayso_dot_tiles(model->templates.vectors, model->templates.dimensions,
                    features_at(&decoder->history, frame), tiles_of(decoder, model), tile_count,
                    correlations);
    return correlations;
}

static void score_fillers(sayso_decoder *decoder, const sayso_model *model, uint32_t frame) {
    const uint32_t count = model->templates.filler_count / SAYSO_TILE_ROWS;
    for (uint32_t tile = 0u; tile < count; tile++) {
        tiles_of(decoder, model)[tile] = (uint16_t)tile;
    }
    sayso_score_fillers(&model->templates, &model->parameters,
                        correlate(decoder, model, frame, count),
                        frame_at(&decoder->history, frame));
}

static void note_speech(sayso_decoder *decoder, const sayso_model *model, uint32_t frame) {
    const sayso_frame *heard = frame_at(&decoder->history, frame);
    if ((heard->activity > model->parameters.speech_level) && (heard->excess >= LEAST_EXCESS)) {
        decoder->speech_start = utterance_is_open(decoder) ? decoder->speech_start : frame;
        decoder->speech_end = frame + 1u;
        decoder->speech_frames = (uint16_t)least(decoder->speech_frames + 1, INT16_MAX);
    }
}

static void search_frame(sayso_decoder *decoder, const sayso_model *model) {
    const uint32_t frame = decoder->search.now;
    const uint32_t count = sayso_search_tiles(&decoder->search, model, tiles_of(decoder, model));
    const sayso_scores scores =
        sayso_scores_of(&model->parameters, frame_at(&decoder->history, frame),
                        correlate(decoder, model, frame, count));
    note_speech(decoder, model, frame);
    sayso_search_advance(&decoder->search, &decoder->lattice, model, &scores,
                         decoder->task != SAYSO_LISTENING);
}

/* In noise the search would only keep every word's first states alive, at great cost. So it rests
 * until something sounds like speech, and then starts from a little before. */
static bool is_resting(sayso_decoder *decoder, const sayso_model *model) {
    const uint32_t now = decoder->history.now;
    const bool stirred =
        frame_at(&decoder->history, now - 1u)->activity > model->parameters.wake_level;
    const bool busy = stirred || (decoder->task != SAYSO_LISTENING) ||
                      (sayso_lattice_best(&decoder->lattice, model, false) != SAYSO_NONE) ||
                      (decoder->search.best > model->parameters.word_cost);
    decoder->calm_frames = busy ? 0u : (uint8_t)least(decoder->calm_frames + 1, (int32_t)LOOK_BACK);
    return (decoder->task == SAYSO_IDLE) || (decoder->calm_frames == LOOK_BACK);
}

void sayso_decoder_start(sayso_decoder *decoder, const sayso_model *model, sayso_task task,
                         uint32_t frames_ago) {
    const uint32_t now = decoder->history.now;
    const int32_t since = least((int32_t)frames_ago, frames_between(decoder->explained, now));
    decoder->task = task;
    decoder->draining = false;
    decoder->explained = now - (uint32_t)since;
    forget_utterance(decoder, model);
    sayso_search_clear(&decoder->search, model, decoder->explained);
    decoder->calm_frames = 0u;
}

/* Verifies a path's earliest word that needs it, if that ended long enough ago. */
static bool verify_next(sayso_decoder *decoder, const sayso_model *model, uint32_t last,
                        int32_t settling) {
    sayso_link *links = decoder->lattice.links;
    uint32_t next = SAYSO_NONE;
    for (uint32_t index = last; (index != SAYSO_NONE) && !links[index].verified;
         index = links[index].previous) {
        next = index;
    }
    const bool due =
        (next != SAYSO_NONE) && (frames_between(links[next].end, decoder->history.now) >= settling);
    if (due) {
        sayso_evidence unlogged;
        const uint32_t previous = links[next].previous;
        sayso_verify(model, &decoder->history, &links[next],
                     (previous == SAYSO_NONE) ? NULL : &links[previous], decoder->explained,
                     decoder->scratch, (decoder->log == NULL) ? &unlogged : &decoder->log[next]);
    }
    return due;
}

void sayso_decoder_end(sayso_decoder *decoder, const sayso_model *model) {
    while ((decoder->search.now != decoder->history.now) && (decoder->calm_frames < LOOK_BACK)) {
        search_frame(decoder, model);
    }
    const uint32_t last =
        sayso_lattice_best(&decoder->lattice, model, decoder->task == SAYSO_BEST_PHRASE);
    while (verify_next(decoder, model, last, 0)) {
    }
    if (last != SAYSO_NONE) {
        sayso_rule(&decoder->ruling, model, &decoder->history, decoder->lattice.links, last);
    }
    decoder->last = (uint8_t)last;
    decoder->ended = true;
}

/* Whether a voice is heard now, or is just starting: levels are known a few frames before features
 * are. A word may start faintly, so who is speaking is left to the verdict. */
static bool is_speaking(const sayso_history *history, const sayso_model *model,
                        const sayso_link *last) {
    int32_t present = (int32_t)last->findings.speaker.voice - ONSET_RANGE;
    int32_t coming = 0;
    for (uint32_t i = 0u; i < model->projection.lag; i++) {
        present = most(present, frame_at(history, history->now - 1u - i)->level +
                                    model->parameters.onset_rise);
        coming = most(coming, frame_at(history, history->now + i)->level);
    }
    const int32_t activity = frame_at(history, history->now - 1u)->activity +
                             frame_at(history, history->now - 2u)->activity;
    return (coming > present) || (activity > (2 * model->parameters.hold_level));
}

static bool is_over(sayso_decoder *decoder, const sayso_model *model, uint32_t last) {
    const sayso_parameters *parameters = &model->parameters;
    const uint32_t now = decoder->history.now;
    if (last == SAYSO_NONE) {
        return utterance_is_open(decoder) &&
               (frames_between(decoder->speech_end, now) >= parameters->open_wait);
    }
    sayso_link *link = &decoder->lattice.links[last];
    if (frames_between(link->end, now) < SAYSO_SHORTEST_WAIT) {
        return false;
    }
    const sayso_situation situation =
        sayso_situation_of(model, &decoder->search, &decoder->lattice, link);
    /* Noise in the pause may yet wear the longer word down, which must not cut the wait short. */
    link->may_grow = situation.continues && (situation.waited >= parameters->closed_wait);
    return sayso_is_over(parameters, &situation, is_speaking(&decoder->history, model, link));
}

void sayso_decode_frame(sayso_decoder *decoder, const sayso_model *model) {
    advance_history(&decoder->history);
    if (!is_remembered(&decoder->history, decoder->explained)) {
        decoder->explained++; /* so that it stays in the past when the counter wraps */
    }
    const uint32_t now = decoder->history.now;
    score_fillers(decoder, model, now - 1u);
    if (is_resting(decoder, model)) {
        if (frames_between(decoder->search.now, now) > (int32_t)LOOK_BACK) {
            sayso_search_clear(&decoder->search, model, now - LOOK_BACK);
        }
    } else {
        search_frame(decoder, model);
        if (decoder->search.now != now) {
            search_frame(decoder, model); /* catching up by halves bounds a frame's work */
            return;
        }
    }
    const uint32_t last = sayso_lattice_best(&decoder->lattice, model, false);
    /* One word a frame, as soon as it lies on the best path, spreads the second pass over time. */
    const bool under_way =
        (last == SAYSO_NONE) ||
        (decoder->search.best > (decoder->lattice.links[last].total + model->parameters.word_cost));
    if (!under_way || !verify_next(decoder, model, decoder->search.best_link, SETTLING)) {
        (void)verify_next(decoder, model, last, under_way ? SAYSO_CONTEXT_FRAMES : SETTLING);
    }
    if ((decoder->task == SAYSO_LISTENING) && !decoder->draining && is_over(decoder, model, last)) {
        sayso_decoder_end(decoder, model);
    }
}

/* A refusal is of the whole utterance, of which the phrase may be a part. */
static void widen(const sayso_decoder *decoder, sayso_event *event) {
    if (utterance_is_open(decoder)) {
        if (frames_between(decoder->speech_start, (uint32_t)event->start) > 0) {
            event->start = decoder->speech_start;
        }
        if (frames_between((uint32_t)event->end, decoder->speech_end) > 0) {
            event->end = decoder->speech_end;
        }
    }
}

bool sayso_decoder_tell(sayso_decoder *decoder, const sayso_model *model, sayso_event *event) {
    const sayso_link *links = decoder->lattice.links;
    uint32_t node = 0u;
    (void)memset(event, 0, sizeof(*event));
    if (decoder->last == SAYSO_NONE) {
        event->verdict = SAYSO_REFUSED_WEAK;
        event->start = utterance_is_open(decoder) ? decoder->speech_start : decoder->history.now;
        event->end = event->start;
    } else {
        node = sayso_tell(&decoder->ruling, model, &decoder->settings, links, event);
    }
    if (!node_completes(&model->grammar, node)) {
        const uint32_t words_heard = event->word_count;
        sayso_name_nearest(model, node, event);
        event->word_count = (decoder->task == SAYSO_BEST_PHRASE) ? event->word_count : words_heard;
    }
    const bool believed = event->confidence_q12 >= 2048u;
    if (believed) {
        decoder->explained = (uint32_t)event->end;
    } else if (event->verdict != SAYSO_ACCEPTED) {
        widen(decoder, event);
    } else {
        /* accepted only for a high sensitivity */
    }
    const bool near = (decoder->speech_frames >= LEAST_SPEECH) ||
                      (event->confidence_q12 >= NEAR_MISS_Q12) ||
                      (event->verdict == SAYSO_ACCEPTED);
    if (decoder->ruling.untold == 0u) {
        if (decoder->last != SAYSO_NONE) {
            /* What was probably no command must not take a better word under way with it. */
            const sayso_link *last = &links[decoder->last];
            sayso_search_cut(&decoder->search, last,
                             believed ? INT32_MAX : (last->total + model->parameters.word_cost));
        }
        forget_utterance(decoder, model);
    }
    return near;
}
