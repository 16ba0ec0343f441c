#include "evidence.h"

#include <string.h>

#include "gaps.h"

#define MOST_EVIDENCE 2047 /* so that the weighted sums fit */
#define MOST_SNR 64        /* 24 dB */
#define USUAL_LENGTH 1306  /* that of about 1.2 s of speech, which few single words reach */
#define CLOSE_LEAD 512

uint32_t sayso_chance_q15(int32_t odds) {
    /* 2^-f = 1 - f / 2 - 0.172 f (1 - f), within 0.002. */
    const uint32_t size = (uint32_t)least(most(odds, -odds), SAYSO_CERTAIN);
    const uint32_t f_q8 = size % 256u;
    const uint32_t against =
        (32768u - (f_q8 * 64u) - ((f_q8 * (256u - f_q8) * 22u) >> 8)) >> (size / 256u);
    const uint32_t likelier = (1u << 30) / (32768u + against);
    return (odds < 0) ? (32768u - likelier) : likelier;
}

static int16_t weigh(const int16_t *weights, int16_t *evidence, uint32_t count) {
    int32_t sum = 0;
    for (uint32_t i = 0u; i < count; i++) {
        evidence[i] = (int16_t)clamp(evidence[i], -MOST_EVIDENCE, MOST_EVIDENCE);
        sum += (weights[i] * evidence[i]) >> 2;
    }
    return (int16_t)clamp(shift_rounded(sum, 6u), -SAYSO_CERTAIN, SAYSO_CERTAIN);
}

/* A gap before a word may also hold a hesitation. */
static int16_t weigh_before(const sayso_model *model, const sayso_history *history, uint32_t first,
                            const sayso_link *link, int16_t *evidence) {
    const sayso_parameters *parameters = &model->parameters;
    if (!is_remembered(history, first)) {
        return -SAYSO_CERTAIN;
    }
    sayso_examine_gap(parameters, history, first, start_of(link), link->findings.speaker, evidence);
    return (int16_t)most(weigh(parameters->before_weights, evidence, SAYSO_GAP_EVIDENCE_COUNT),
                         weigh(parameters->hesitation_weights, evidence, SAYSO_GAP_EVIDENCE_COUNT));
}

int32_t sayso_weigh_after(const sayso_model *model, const sayso_history *history,
                          const sayso_link *link, int16_t *evidence) {
    const int32_t heard = least(frames_between(link->end, history->now), SAYSO_CONTEXT_FRAMES);
    if (!is_remembered(history, link->end)) {
        return -SAYSO_CERTAIN;
    }
    sayso_examine_gap(&model->parameters, history, link->end, link->end + (uint32_t)heard,
                      link->findings.speaker, evidence);
    return weigh(model->parameters.after_weights, evidence, SAYSO_GAP_EVIDENCE_COUNT);
}

static int32_t mean_z_q12(int32_t sum_q7, int32_t frames) {
    return fisher_z_q12(divide(32 * sum_q7, frames));
}

static void examine(const sayso_model *model, const sayso_history *history, sayso_link *link,
                    void *scratch, int16_t *evidence) {
    const sayso_templates *templates = &model->templates;
    uint32_t index = word_first_template(templates, link->word);
    while (template_first_state(templates, index + 1u) <= link->state) {
        index++;
        evidence[SAYSO_WORD_VARIANT] = SAYSO_ONE;
    }
    const uint32_t first = template_first_state(templates, index);
    int32_t weights = 0;
    int32_t excess = 0;
    int32_t correlation = link->score;
    for (uint32_t i = 0u; i < link->frames; i++) {
        const sayso_frame *frame = frame_at(history, start_of(link) + i);
        const int32_t weight = speech_weight(frame->activity);
        weights += weight;
        excess += weight * frame->excess;
        correlation += frame->filler;
    }
    sayso_findings *findings = &link->findings;
    findings->speaker.voice = (uint8_t)sayso_voice_level(history, start_of(link), link->end);
    findings->speaker.background =
        (uint8_t)sayso_background_level(history, start_of(link) - (uint32_t)SAYSO_CONTEXT_FRAMES);
    int32_t frames = link->frames;
    evidence[SAYSO_WORD_FILLER] = (int16_t)divide(2 * (correlation - link->score), frames);
    evidence[SAYSO_WORD_SIMILARITY] = (int16_t)divide(2 * correlation, frames);
    evidence[SAYSO_WORD_EXPECTED] = (int16_t)state_expected(templates, (first + link->state) / 2u);
#ifndef SAYSO_NO_VERIFIER
    if (model->parameters.second_pass != 0) {
        frames = sayso_compare_states(model, history, link, first, scratch, evidence);
    }
#else
    (void)scratch;
#endif
    const int32_t lead = most(least(link->total - link->rival, link->score), 0);
    findings->score_q12 = (int16_t)mean_z_q12(correlation, link->frames);
    findings->margin_q12 =
        (int16_t)(findings->score_q12 - mean_z_q12(correlation - lead, link->frames));
    evidence[SAYSO_WORD_BIAS] = SAYSO_ONE;
    evidence[SAYSO_WORD_SCORE] = saturate_16(divide(2 * link->score, frames));
    evidence[SAYSO_WORD_MARGIN] = saturate_16(divide(2 * lead, frames));
    evidence[SAYSO_WORD_LEAD] = (int16_t)square_root(128u * (uint32_t)least(lead, CLOSE_LEAD));
    evidence[SAYSO_WORD_LENGTH] = (int16_t)(log2_q8((uint32_t)weights + 128u) - (7 * SAYSO_ONE));
    evidence[SAYSO_WORD_LONG] =
        (int16_t)clamp(2 * (evidence[SAYSO_WORD_LENGTH] - USUAL_LENGTH), 0, SAYSO_ONE);
    evidence[SAYSO_WORD_ACTIVITY] = (int16_t)divide(2 * weights, frames);
    evidence[SAYSO_WORD_SNR] = (int16_t)(4 * least(divide(excess, weights), MOST_SNR));
    const uint32_t usual = template_usual_frames(templates, index);
    evidence[SAYSO_WORD_STRETCH] = (int16_t)(log2_q8((uint32_t)frames) - log2_q8(usual));
    evidence[SAYSO_WORD_GRAIN] =
        (int16_t)(log2_q8(usual) - log2_q8(template_first_state(templates, index + 1u) - first));
    evidence[SAYSO_WORD_SPREAD] = (int16_t)template_spread(templates, index);
    evidence[SAYSO_WORD_FEW_TAKES] =
        (int16_t)((uint32_t)SAYSO_ONE / template_takes(templates, index));
    findings->phrase_odds =
        weigh(model->parameters.phrase_weights, evidence, SAYSO_WORD_EVIDENCE_COUNT);
    findings->odds = weigh(model->parameters.word_weights, evidence, SAYSO_WORD_EVIDENCE_COUNT);
}

static uint32_t later_of(uint32_t one, uint32_t other) {
    return (frames_between(one, other) > 0) ? other : one;
}

void sayso_verify(const sayso_model *model, const sayso_history *history, sayso_link *link,
                  const sayso_link *previous, uint32_t explained, void *scratch,
                  sayso_evidence *evidence) {
    sayso_findings *findings = &link->findings;
    const uint32_t start = start_of(link);
    (void)memset(evidence, 0, sizeof(*evidence));
    link->verified = true;
    findings->odds = -SAYSO_CERTAIN;
    findings->phrase_odds = -SAYSO_CERTAIN;
    if (is_remembered(history, start)) {
        examine(model, history, link, scratch, evidence->word);
    }
    const uint32_t context = later_of(start - (uint32_t)SAYSO_CONTEXT_FRAMES, explained);
    if (previous != NULL) {
        findings->gap_odds =
            weigh_before(model, history, later_of(context, previous->end), link, evidence->before);
    }
    if (link->phrase_words == 1u) {
        findings->alone_odds = weigh_before(model, history, context, link, evidence->before);
    }
}
