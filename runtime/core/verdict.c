#include "verdict.h"

#define SETTLING 2u       /* frames after a word that still hold its echo */
#define MOST_AFTER 10     /* frames after a word whose voice counts */
#define NEIGHBOUR_GAP 25  /* a command this near explains the sound beside another */
#define QUIET_SHARE_Q7 40 /* sound beside a word is harmless up to this share of its voice */

static bool is_off(const sayso_judge *judge, uint32_t name) {
    return (((uint32_t)judge->switched_off[name / 8u] >> (name % 8u)) & 1u) != 0u;
}

/* The bar falls from 1.5 times its usual height to a half as sensitivity rises. */
static int32_t bar(const sayso_judge *judge, int32_t usual) {
    return (usual * (150 - (int32_t)judge->sensitivity_percent)) / 100;
}

/* Gain grows with duration, so within limits the need does too. */
static int32_t gain_needed(const sayso_model *model, const sayso_hypothesis *word) {
    const int32_t usual = template_usual_frames(&model->matcher, word->template_index);
    const int32_t frames_q2 = clamp(4 * word->frames, 3 * usual, 5 * usual);
    return (template_gain_needed(&model->matcher, word->template_index) * frames_q2) / (4 * usual);
}

static int32_t crowding(const sayso_model *model, const sayso_hypothesis *word, int32_t beside) {
    const int32_t share_q7 = least((128 * beside) / most(word->voice, 1), 128);
    return (model->policy.crowding_cost * most(share_q7 - QUIET_SHARE_Q7, 0)) /
           (128 - QUIET_SHARE_Q7);
}

static int32_t crowding_before(const sayso_judge *judge, const sayso_model *model,
                               const sayso_hypothesis *first) {
    const bool explained = frames_between(judge->accepted_end, start_of(first)) < NEIGHBOUR_GAP;
    return explained ? 0 : crowding(model, first, first->voice_before);
}

static int32_t crowding_after(const sayso_judge *judge, const sayso_lattice *lattice,
                              const sayso_model *model, const sayso_hypothesis *last,
                              uint32_t next) {
    const int32_t heard = frames_between(last->end + SETTLING, lattice->now);
    const bool explained =
        (next != SAYSO_NONE) &&
        (lattice->pool[next].gain >=
         bar(judge, gain_needed(model, &lattice->pool[next]) + model->policy.evidence));
    if (explained || (heard <= 0) || (heard >= (int32_t)SAYSO_RING_FRAMES)) {
        return 0;
    }
    const uint32_t count = (uint32_t)least(heard, MOST_AFTER);
    return crowding(model, last, sayso_lattice_voice(lattice, last->end + SETTLING, count));
}

static int32_t mean_z_q12(int32_t sum_q7, int32_t frames) {
    return fisher_z_q12((32 * sum_q7) / frames);
}

/* The first rule that ends here and is on; else the first, and false. */
static bool name_rule(const sayso_judge *judge, const sayso_model *model, uint32_t node,
                      sayso_event *event) {
    const sayso_grammar *grammar = &model->grammar;
    const uint32_t first = node_first_accept(grammar, node);
    for (uint32_t i = first; i < node_first_accept(grammar, node + 1u); i++) {
        const uint32_t name = model->names.word_count + read_u16(grammar->accepts, i);
        const bool on = (judge == NULL) || !is_off(judge, name);
        if (on || (i == first)) {
            event->command = sayso_name_at(&model->names, name).id;
        }
        if (on) {
            return true;
        }
    }
    return false;
}

void sayso_name_nearest(const sayso_model *model, uint32_t node, sayso_event *event) {
    uint32_t at = node;
    for (uint32_t step = 0u;
         (step < (uint32_t)SAYSO_MAX_PHRASE_WORDS) && !node_completes(&model->grammar, at);
         step++) {
        const uint32_t arc = node_closing_arc(&model->grammar, at);
        if (event->word_count < (uint32_t)SAYSO_MAX_PHRASE_WORDS) {
            event->words[event->word_count] =
                sayso_name_at(&model->names, arc_word(&model->grammar, arc)).id;
            event->word_count++;
        }
        at = arc_target(&model->grammar, arc);
    }
    (void)name_rule(NULL, model, at, event);
}

typedef struct {
    const sayso_hypothesis *first;
    int32_t gain;
    int32_t needed;
    int32_t least_lead;
    bool has_weak_word;
    bool has_word_off;
} phrase_evidence;

static phrase_evidence weigh(const sayso_judge *judge, const sayso_lattice *lattice,
                             const sayso_model *model, uint32_t last, sayso_event *event) {
    phrase_evidence evidence = {NULL, 0, model->policy.evidence, INT32_MAX, false, false};
    int32_t fit = 0;
    int32_t frames = 0;
    uint32_t slot = last;
    event->word_count = lattice->pool[last].phrase_words;
    event->margin_q12 = INT32_MAX;
    for (uint32_t place = event->word_count; place > 0u; place--) {
        const sayso_hypothesis *word = &lattice->pool[slot];
        const uint32_t name = template_word(&model->matcher, word->template_index);
        const int32_t needed = gain_needed(model, word);
        const int32_t lead = word->gain - word->rival;
        event->words[place - 1u] = sayso_name_at(&model->names, name).id;
        event->margin_q12 =
            least(event->margin_q12,
                  mean_z_q12(word->fit, word->frames) - mean_z_q12(word->fit - lead, word->frames));
        evidence.first = word;
        evidence.gain += word->gain;
        evidence.needed += needed;
        evidence.least_lead = least(evidence.least_lead, lead);
        evidence.has_weak_word = evidence.has_weak_word || (word->gain < bar(judge, needed / 2));
        evidence.has_word_off = evidence.has_word_off || is_off(judge, name);
        fit += word->fit;
        frames += word->frames;
        slot = word->previous;
    }
    event->score_q12 = mean_z_q12(fit, frames);
    return evidence;
}

bool sayso_judge_phrase(const sayso_judge *judge, const sayso_lattice *lattice,
                        const sayso_model *model, uint32_t last, uint32_t next,
                        sayso_event *event) {
    const sayso_hypothesis *final = &lattice->pool[last];
    const phrase_evidence evidence = weigh(judge, lattice, model, last, event);
    const int32_t crowded = crowding_before(judge, model, evidence.first) +
                            crowding_after(judge, lattice, model, final, next);
    const bool rule_on = name_rule(judge, model, final->node, event);
    event->start = start_of(evidence.first);
    event->end = final->end;
    if (!node_completes(&model->grammar, final->node)) {
        event->verdict = SAYSO_REFUSED_GRAMMAR;
    } else if (evidence.has_weak_word || (evidence.gain < bar(judge, evidence.needed))) {
        event->verdict = SAYSO_REFUSED_WEAK;
    } else if (evidence.least_lead < bar(judge, model->policy.lead_needed)) {
        event->verdict = SAYSO_REFUSED_AMBIGUOUS;
    } else if (evidence.gain < bar(judge, evidence.needed + crowded)) {
        event->verdict = SAYSO_REFUSED_NOT_ALONE;
    } else if (evidence.has_word_off || !rule_on) {
        event->verdict = SAYSO_REFUSED_DISABLED;
    } else {
        event->verdict = SAYSO_ACCEPTED;
    }
    return (3 * evidence.gain) > (2 * bar(judge, evidence.needed));
}
