#include "endpoint.h"

#define PAUSE_SLACK 6 /* beyond the speaker's own longest pause */
#define PATIENCE 16   /* for speech that is no word to stop; the verdict will weigh it */

int32_t sayso_wait_for(const sayso_parameters *parameters, const sayso_situation *situation) {
    int32_t wait = parameters->closed_wait;
    if (situation->continues) {
        wait = situation->completes ? parameters->open_wait : parameters->longest_pause;
    } else if (situation->spotted) {
        wait = SAYSO_SHORTEST_WAIT;
    } else if (situation->several_words) {
        wait = parameters->phrase_wait;
    } else {
        /* one word that nothing can follow */
    }
    return situation->spotted ? wait : most(wait, situation->longest_pause + PAUSE_SLACK);
}

bool sayso_is_over(const sayso_parameters *parameters, const sayso_situation *situation,
                   bool speaking) {
    const int32_t patience = (speaking && !situation->spotted) ? PATIENCE : 0;
    const bool silent = situation->waited >= (sayso_wait_for(parameters, situation) + patience);
    return (silent && !situation->overtaken) ||
           (situation->waited >= (parameters->history_frames - SAYSO_CONTEXT_FRAMES));
}

/* Looks for other words that are under way. */
static void note_tokens(sayso_situation *situation, const sayso_model *model,
                        const sayso_search *search, const sayso_link *last) {
    const sayso_parameters *parameters = &model->parameters;
    /* Tokens have yet to pay their word's cost. */
    const int32_t level = last->total + parameters->word_cost;
    const int32_t near = level - ((most(last->score, 0) * parameters->longer_share) >> 7);
    for (uint32_t i = 0u; i < search->count; i++) {
        const sayso_token *token = &search->tokens[i];
        if (token->score > near) {
            const bool longer = token_age(search, token) > (situation->waited + (last->frames / 2));
            const bool may_pause =
                (state_flags(&model->templates, token->state) & (uint32_t)SAYSO_STATE_PAUSE) != 0u;
            const int32_t dwell = (int32_t)(token->dwell & ~SAYSO_OPENS_PHRASE);
            const bool stalled =
                dwell > (may_pause ? parameters->open_wait : (2 * parameters->dwell_limit));
            const bool leads = !stalled && (token->score > (level + parameters->word_cost));
            if (leads && (longer || !situation->spotted)) {
                situation->overtaken = true;
            }
            if (longer && may_pause && (arc_word(&model->grammar, token->arc) != last->word)) {
                situation->continues = true;
            }
        }
    }
}

sayso_situation sayso_situation_of(const sayso_model *model, const sayso_search *search,
                                   const sayso_lattice *lattice, const sayso_link *last) {
    const sayso_grammar *grammar = &model->grammar;
    sayso_situation situation = {frames_between(last->end, search->now),
                                 0,
                                 node_completes(grammar, last->node),
                                 node_continues(grammar, last->node) || last->may_grow,
                                 node_is_spotted(grammar, last->node),
                                 last->phrase_words > 1u,
                                 false};
    for (const sayso_link *link = last; link->phrase_words > 1u;) {
        const sayso_link *before = &lattice->links[link->previous];
        situation.longest_pause =
            most(situation.longest_pause, frames_between(before->end, start_of(link)));
        link = before;
    }
    note_tokens(&situation, model, search, last);
    return situation;
}
