#include "conversation.h"

#include "gaps.h"

#define SYLLABLE ((uint32_t)SAYSO_RUN)
#define SOME_SPEECH 24 /* Q8 */
#define SOFT_EDGE 15u  /* frames by which a word may reach beyond its clear speech, or its path */

static bool holds_speech(const sayso *recognizer, uint32_t first) {
    int16_t evidence[SAYSO_GAP_EVIDENCE_COUNT];
    sayso_examine_gap(&recognizer->model.parameters, &recognizer->decoder.history, first,
                      first + SYLLABLE, recognizer->waiting_speaker, evidence);
    return evidence[SAYSO_GAP_SPEECH] > SOME_SPEECH;
}

/* Speech that is no command gives no event if a command follows soon enough to share its utterance.
 * So a confirmation must itself be the first speech as loud as the command that waits. */
static void watch_for_speech(sayso *recognizer) {
    const sayso_history *history = &recognizer->decoder.history;
    while (frames_between(recognizer->watched + SYLLABLE, history->now) >= 0) {
        const uint32_t first = recognizer->watched;
        if ((recognizer->decoder.task != SAYSO_IDLE) &&
            (!is_remembered(history, first) || holds_speech(recognizer, first))) {
            const uint32_t leeway = SOFT_EDGE * (uint32_t)recognizer->model.filterbank.hop;
            sayso_dialogue_hasten(recognizer->dialogue,
                                  sayso_sample_at(recognizer, first) + leeway);
        }
        recognizer->watched++;
    }
}

void sayso_converse_frame(sayso *recognizer) {
    const sayso_decoder *decoder = &recognizer->decoder;
    if (recognizer->dialogue->waiting && !decoder->ended) {
        watch_for_speech(recognizer);
        /* A confirmation that began in time is heard out. */
        const uint32_t frame =
            utterance_is_open(decoder) ? decoder->speech_start : decoder->history.now;
        sayso_dialogue_pass(recognizer->dialogue, sayso_sample_at(recognizer, frame - SOFT_EDGE));
    }
}

void sayso_converse_event(sayso *recognizer, sayso_event *event, uint32_t end,
                          sayso_speaker speaker) {
    const sayso_model *model = &recognizer->model;
    if (recognizer->dialogue->waiting) {
        watch_for_speech(recognizer);
    }
    sayso_dialogue_hear(recognizer->dialogue, event,
                        sayso_role_of(&model->roles, &model->names, event->command),
                        recognizer->mode == SAYSO_PUSH_TO_TALK);
    recognizer->watched = end + SOFT_EDGE;
    recognizer->waiting_speaker = speaker;
}
