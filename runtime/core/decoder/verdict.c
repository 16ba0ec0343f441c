#include "verdict.h"

#define SURE 32768u
#define ODDS_A_PERCENT 20    /* of sensitivity: its range is about 4 bits either way */
#define SAME_VOICE 12        /* 9 dB */
#define AMBIGUOUS_MARGIN 400 /* Q12 of z */

static uint32_t both_q15(uint32_t one, uint32_t other) {
    return (one * other) >> 15;
}

/* The chance that the words of the phrase that ends here are all right. */
static uint32_t phrase_chance(const sayso_model *model, const sayso_link *links, uint32_t last) {
    const int32_t spotted =
        node_is_spotted(&model->grammar, links[last].node) ? model->parameters.spot_weight : 0;
    uint32_t chance = SURE;
    uint32_t index = last;
    for (uint32_t left = links[last].phrase_words; left > 0u; left--) {
        chance = both_q15(chance, sayso_chance_q15(links[index].findings.odds + spotted));
        index = links[index].previous;
    }
    return chance;
}

/* Returns a bit for each place of the path that lies in a phrase to report. */
static uint32_t choose_phrases(sayso_ruling *ruling, const sayso_model *model,
                               const sayso_link *links, uint32_t depth) {
    uint32_t chosen = 0u;
    uint32_t best_end = 0u;
    uint32_t best_places = 0u;
    uint32_t best_chance = 0u;
    uint32_t words = SURE;
    ruling->untold = 0u;
    for (uint32_t end = depth; end > 0u; end -= links[ruling->path[end - 1u]].phrase_words) {
        const uint32_t last = ruling->path[end - 1u];
        const uint32_t chance = phrase_chance(model, links, last);
        const uint32_t count = links[last].phrase_words;
        const uint32_t places = ((1u << count) - 1u) << (end - count);
        if (node_completes(&model->grammar, links[last].node) && (chance > (SURE / 2u))) {
            chosen |= places;
            ruling->untold |= 1u << (end - 1u);
            words = (chance < words) ? chance : words;
        }
        if (chance >= best_chance) {
            best_chance = chance;
            best_places = places;
            best_end = 1u << (end - 1u);
        }
    }
    ruling->words_q15 = (uint16_t)((chosen == 0u) ? best_chance : words);
    ruling->untold = (chosen == 0u) ? best_end : ruling->untold;
    return (chosen == 0u) ? best_places : chosen;
}

/* The best odds of a word outside those phrases, such as one digit too many, that is about as loud
 * as they are. A slow speaker may leave it further away than any gap reaches. */
static int32_t stray_odds(const sayso_ruling *ruling, const sayso_link *links, uint32_t depth,
                          uint32_t chosen) {
    const int32_t voice = links[ruling->path[bit_length(chosen) - 1u]].findings.speaker.voice;
    int32_t odds = -SAYSO_CERTAIN;
    for (uint32_t place = 0u; place < depth; place++) {
        const sayso_findings *word = &links[ruling->path[place]].findings;
        if ((((chosen >> place) & 1u) == 0u) && (word->odds > 0) &&
            (word->speaker.voice > (voice - SAME_VOICE))) {
            odds = most(odds, word->odds);
        }
    }
    return odds;
}

void sayso_rule(sayso_ruling *ruling, const sayso_model *model, const sayso_history *history,
                sayso_link *links, uint32_t last) {
    const uint32_t depth = links[last].depth;
    bool followed = false; /* by another word of its phrase */
    for (uint32_t index = last; index != SAYSO_NONE; index = links[index].previous) {
        sayso_findings *findings = &links[index].findings;
        const bool follows = links[index].phrase_words > 1u;
        if (follows || followed) {
            findings->odds =
                saturate_16(findings->phrase_odds +
                            ((follows && followed) ? model->parameters.inner_weight : 0));
        }
        followed = follows;
        ruling->path[links[index].depth - 1u] = (uint8_t)index;
    }
    const uint32_t chosen = choose_phrases(ruling, model, links, depth);
    int32_t alone = -stray_odds(ruling, links, depth, chosen);
    for (uint32_t place = 0u; place < depth; place++) {
        const sayso_link *link = &links[ruling->path[place]];
        const uint32_t own = 1u << place;
        if ((chosen & own) != 0u) {
            const bool follows = (chosen & (own >> 1)) != 0u;
            alone = least(alone, follows ? link->findings.gap_odds : link->findings.alone_odds);
            if ((chosen & (own << 1)) == 0u) {
                int16_t evidence[SAYSO_GAP_EVIDENCE_COUNT];
                alone = least(alone, sayso_weigh_after(model, history, link, evidence));
            }
        }
    }
    ruling->alone_q15 = (uint16_t)sayso_chance_q15(alone);
}

static bool is_off(const sayso_settings *settings, uint32_t name) {
    return (((uint32_t)settings->switched_off[name / 8u] >> (name % 8u)) & 1u) != 0u;
}

/* The first rule that ends here and is on; else the first, and false. */
static bool name_rule(const sayso_settings *settings, const sayso_model *model, uint32_t node,
                      sayso_event *event) {
    const sayso_grammar *grammar = &model->grammar;
    const uint32_t first = node_first_accept(grammar, node);
    for (uint32_t i = first; i < node_first_accept(grammar, node + 1u); i++) {
        const uint32_t name = model->names.word_count + accept_rule(grammar, i);
        const bool on = (settings == NULL) || !is_off(settings, name);
        if (on || (i == first)) {
            event->command = sayso_name_at(&model->names, name).id;
        }
        if (on) {
            return true;
        }
    }
    return false;
}

/* 0 for a decoy, or for none. */
static uint32_t id_of(const sayso_model *model, uint32_t word) {
    return (word < model->names.word_count) ? sayso_name_at(&model->names, word).id : 0u;
}

static void add_word(const sayso_model *model, uint32_t word, sayso_event *event) {
    if ((word < model->names.word_count) &&
        (event->word_count < (uint32_t)SAYSO_MAX_PHRASE_WORDS)) {
        event->words[event->word_count] = id_of(model, word);
        event->word_count++;
    }
}

void sayso_name_nearest(const sayso_model *model, uint32_t node, sayso_event *event) {
    const sayso_grammar *grammar = &model->grammar;
    uint32_t at = (node_continues(grammar, node) || node_completes(grammar, node)) ? node : 0u;
    for (uint32_t step = 0u; (step < grammar->node_count) && !node_completes(grammar, at); step++) {
        add_word(model, arc_word(grammar, node_closing_arc(grammar, at)), event);
        at = arc_target(grammar, node_closing_arc(grammar, at));
    }
    (void)name_rule(NULL, model, at, event);
}

uint32_t sayso_tell(sayso_ruling *ruling, const sayso_model *model, const sayso_settings *settings,
                    const sayso_link *links, sayso_event *event) {
    const uint32_t end = bit_length(ruling->untold & (0u - ruling->untold));
    ruling->untold &= ruling->untold - 1u;
    const sayso_link *last = &links[ruling->path[end - 1u]];
    const sayso_link *weakest = last;
    bool on = name_rule(settings, model, last->node, event);
    uint32_t scores = 0u;
    uint32_t frames = 0u;
    event->start = start_of(&links[ruling->path[end - last->phrase_words]]);
    event->end = last->end;
    event->margin_q12 = INT32_MAX;
    for (uint32_t place = end - last->phrase_words; place < end; place++) {
        const sayso_link *link = &links[ruling->path[place]];
        add_word(model, link->word, event);
        on = on && (link->word < model->names.word_count) && !is_off(settings, link->word);
        weakest = (link->findings.odds < weakest->findings.odds) ? link : weakest;
        event->margin_q12 = least(event->margin_q12, link->findings.margin_q12);
        scores += (uint32_t)most(link->findings.score_q12, 0) * link->frames;
        frames += link->frames;
    }
    event->score_q12 = (int32_t)(scores / (uint32_t)most((int32_t)frames, 1));
    event->weakest = id_of(model, weakest->word);
    event->competitor = id_of(model, weakest->competitor);

    const sayso_grammar *grammar = &model->grammar;
    const bool completes = node_completes(grammar, last->node);
    const uint32_t words = completes ? ruling->words_q15 : 0u;
    const uint32_t confidence =
        node_is_spotted(grammar, last->node) ? words : both_q15(words, ruling->alone_q15);
    const uint32_t threshold = sayso_chance_q15(
        model->parameters.threshold + (ODDS_A_PERCENT * (50 - settings->sensitivity_percent)));
    event->confidence_q12 = confidence >> 3;
    if (node_continues(grammar, last->node) && !completes) {
        event->verdict = SAYSO_REFUSED_GRAMMAR;
    } else if (words < threshold) {
        const bool close = (event->competitor != 0u) &&
                           (weakest->findings.margin_q12 < AMBIGUOUS_MARGIN) &&
                           (words > (SURE / 8u));
        event->verdict = close ? SAYSO_REFUSED_AMBIGUOUS : SAYSO_REFUSED_WEAK;
    } else if (confidence < threshold) {
        event->verdict = SAYSO_REFUSED_NOT_ALONE;
    } else {
        event->verdict = on ? SAYSO_ACCEPTED : SAYSO_REFUSED_DISABLED;
    }
    return last->node;
}
