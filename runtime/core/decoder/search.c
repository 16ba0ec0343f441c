#include "search.h"

#include <string.h>

#define ENDS_PER_FRAME 4u
#define BEAM_RECOVERY 24 /* a frame, after the beam had to narrow */
#define OVERLAP 2        /* frames that neighbouring words may seem to share */

/* The next frame's tokens, as they are made. */
typedef struct {
    sayso_token *first;
    sayso_token *next;
    sayso_token *limit;
    uint32_t last_place;
    int32_t threshold;
    int32_t onset_threshold;
} token_list;

void sayso_search_clear(sayso_search *search, const sayso_model *model, uint32_t now) {
    search->count = 0u;
    search->now = now;
    search->best = 0;
    search->best_link = SAYSO_NONE;
    search->beam = 2 * model->parameters.beam;
}

uint32_t sayso_search_tiles(sayso_search *search, const sayso_model *model, uint16_t *tiles) {
    const uint32_t dense = model->templates.dense_count / SAYSO_TILE_ROWS;
    const uint32_t all = model->templates.vector_count / SAYSO_TILE_ROWS;
    uint8_t *wanted = search->wanted;
    const uint32_t first = model->templates.filler_count / SAYSO_TILE_ROWS;
    (void)memset(wanted, 1, dense);
    uint32_t count = 0u;
    for (uint32_t tile = first; tile < all; tile++) {
        tiles[count] = (uint16_t)tile;
        count += wanted[tile];
    }
    (void)memset(wanted, 0, all);
    return count;
}

SAYSO_INLINE uint32_t place_of(const sayso_token *token) {
    return ((uint32_t)token->arc << 16) | token->state;
}

/* Raises the threshold until an eighth of the list is free. */
static void narrow(token_list *list, int32_t best) {
    do {
        list->threshold += most((best - list->threshold) >> 3, 6);
        sayso_token *kept = list->first;
        for (const sayso_token *token = list->first; token != list->next; token++) {
            *kept = *token;
            kept = &kept[(token->score > list->threshold) ? 1 : 0];
        }
        list->next = kept;
    } while ((list->limit - list->next) < ((list->limit - list->first) / 8));
    list->onset_threshold = most(list->onset_threshold, list->threshold);
    list->last_place = (list->next == list->first) ? UINT32_MAX : place_of(&list->next[-1]);
}

/* Tokens come in order, so only the last can be in the same place. A tie goes to the newcomer. */
SAYSO_INLINE void offer(token_list *list, const sayso_token *token, uint32_t flags) {
    const bool onset = (flags & (uint32_t)SAYSO_STATE_ONSET) != 0u;
    if (token->score > (onset ? list->onset_threshold : list->threshold)) {
        if (place_of(token) != list->last_place) {
            list->last_place = place_of(token);
            *list->next = *token;
            list->next++;
        } else if (token->score >= list->next[-1].score) {
            list->next[-1] = *token;
        } else {
            /* the path already there is better */
        }
    }
}

/* Passes the tokens on that lie before this place, and returns the first that does not. Room for
 * one more token is left. */
static const sayso_token *pass(token_list *restrict whole, const sayso_token *from,
                               const sayso_search *search, uint32_t place,
                               const sayso_templates *restrict templates,
                               const sayso_scores *restrict scores) {
    const sayso_token *const end = &search->tokens[search->count];
    const sayso_token *old = from;
    token_list list = *whole;
    for (;; old++) {
        if ((list.limit - list.next) < 2) {
            *whole = list;
            narrow(whole, search->best);
            list = *whole;
        }
        if ((old == end) || (place_of(old) >= place)) {
            break;
        }
        const uint32_t flags = state_flags(templates, old->state);
        const uint32_t dwell = old->dwell & ~SAYSO_OPENS_PHRASE;
        sayso_token token = *old;
        token.score += score_for_staying(scores, score_for_entering(scores, templates, old->state),
                                         flags, dwell);
        token.dwell = (uint8_t)(old->dwell + ((dwell < 127u) ? 1u : 0u));
        offer(&list, &token, flags);
        if ((flags & (uint32_t)SAYSO_STATE_LAST) == 0u) {
            token.state++;
            token.score = old->score + score_for_entering(scores, templates, token.state);
            token.dwell = (uint8_t)((old->dwell & SAYSO_OPENS_PHRASE) | 1u);
            offer(&list, &token, state_flags(templates, token.state));
        }
    }
    *whole = list;
    return old;
}

/* Starts every word that may follow this origin, passing the old tokens on in between. */
static const sayso_token *enter(token_list *list, const sayso_token *from,
                                const sayso_search *search, const sayso_model *model,
                                const sayso_scores *scores, const sayso_origin *origin) {
    const sayso_templates *templates = &model->templates;
    const sayso_grammar *grammar = &model->grammar;
    const uint32_t last_arc = node_first_arc(grammar, origin->node + 1u);
    const sayso_token *old = from;
    sayso_token token = {0,
                         0u,
                         0u,
                         (uint16_t)search->now,
                         origin->link,
                         (uint8_t)(origin->opens_phrase ? (SAYSO_OPENS_PHRASE | 1u) : 1u)};
    for (uint32_t arc = node_first_arc(grammar, origin->node); arc < last_arc; arc++) {
        const uint32_t word = arc_word(grammar, arc);
        const uint32_t last = word_first_template(templates, word + 1u);
        for (uint32_t index = word_first_template(templates, word); index < last; index++) {
            const uint32_t state = template_first_state(templates, index);
            token.score = (origin->score - arc_cost(grammar, arc)) +
                          score_for_entering(scores, templates, state);
            if (token.score > list->onset_threshold) {
                token.state = (uint16_t)state;
                token.arc = (uint16_t)arc;
                old = pass(list, old, search, place_of(&token), templates, scores);
                offer(list, &token, SAYSO_STATE_ONSET);
            }
        }
    }
    return old;
}

/* Notes the best token and the tiles that come next, and finds the best few that may end a word,
 * best first. Returns how many. */
static uint32_t survey(sayso_search *search, const sayso_templates *templates,
                       const sayso_token **ends) {
    const sayso_templates tables = *templates;
    const sayso_token *const end = &search->tokens[search->count];
    uint8_t *const wanted = search->wanted;
    const sayso_token none = {SAYSO_DEAD, 0u, 0u, 0u, SAYSO_NONE, 0u};
    const sayso_token *best = &none;
    int32_t best_score = SAYSO_DEAD;
    uint32_t count = 0u;
    for (const sayso_token *token = search->tokens; token != end; token++) {
        const uint32_t flags = state_flags(&tables, token->state);
        const uint32_t next = token->state + (~flags & (uint32_t)SAYSO_STATE_LAST);
        wanted[state_vector(&tables, token->state) / SAYSO_TILE_ROWS] = 1u;
        wanted[state_vector(&tables, next) / SAYSO_TILE_ROWS] = 1u;
        if (token->score > best_score) {
            best_score = token->score;
            best = token;
        }
        if (((flags & (uint32_t)SAYSO_STATE_EXIT) != 0u) &&
            ((count < ENDS_PER_FRAME) || (token->score > ends[count - 1u]->score))) {
            count += (count < ENDS_PER_FRAME) ? 1u : 0u;
            uint32_t place = count - 1u;
            for (; (place > 0u) && (ends[place - 1u]->score < token->score); place--) {
                ends[place] = ends[place - 1u];
            }
            ends[place] = token;
        }
    }
    search->best = best_score;
    search->best_link = best->link;
    return count;
}

static void end_word(const sayso_search *search, sayso_lattice *lattice, const sayso_model *model,
                     const sayso_token *token) {
    sayso_link word;
    (void)memset(&word, 0, sizeof(word));
    word.total = token->score - model->parameters.word_cost;
    word.rival = SAYSO_DEAD;
    word.end = search->now;
    word.frames = (uint16_t)most(token_age(search, token), 1);
    word.word = (uint16_t)arc_word(&model->grammar, token->arc);
    word.competitor = SAYSO_NO_WORD;
    word.state = token->state;
    word.node = (uint16_t)arc_target(&model->grammar, token->arc);
    word.previous = token->link;
    int32_t origin = 0;
    if (token->link != SAYSO_NONE) {
        const sayso_link *before = &lattice->links[token->link];
        word.depth = before->depth;
        origin = sayso_final_score(model, before) - model->parameters.restart_cost;
        if ((token->dwell & SAYSO_OPENS_PHRASE) == 0u) {
            origin = before->total;
            word.phrase_words = before->phrase_words;
        }
    }
    word.score = saturate_16((token->score - origin) + arc_cost(&model->grammar, token->arc));
    word.depth++;
    word.phrase_words++;
    sayso_lattice_arrive(lattice, model, &word, search->best - model->parameters.word_cost);
}

static void make_room(const sayso_search *search, sayso_lattice *lattice,
                      const sayso_model *model) {
    for (uint32_t i = 0u; i < search->count; i++) {
        if (search->tokens[i].link != SAYSO_NONE) {
            lattice->links[search->tokens[i].link].reachable = true;
        }
    }
    sayso_lattice_sweep(lattice, model);
}

void sayso_search_advance(sayso_search *search, sayso_lattice *lattice, const sayso_model *model,
                          const sayso_scores *scores, bool one_phrase) {
    const sayso_parameters *parameters = &model->parameters;
    sayso_origin origins[SAYSO_WAITING_NODES + 1u];
    const uint32_t origin_count =
        sayso_lattice_origins(lattice, model, search->now, one_phrase, origins);
    for (uint32_t i = 0u; i < origin_count; i++) {
        search->best = most(search->best, origins[i].score);
    }
    const int32_t width = one_phrase ? 2 : 1;
    const int32_t listening =
        most(parameters->listening_tokens, 16) + ((3 * model->templates.template_count) >> 2);
    const int32_t room = least(parameters->token_count, one_phrase ? INT32_MAX : listening);
    token_list list = {search->spare, search->spare, &search->spare[room], UINT32_MAX, 0, 0};
    list.threshold = search->best - least(search->beam + BEAM_RECOVERY, width * parameters->beam);
    list.onset_threshold =
        most(list.threshold, origins[0].score - (width * parameters->onset_beam));

    const sayso_token *old = search->tokens;
    for (uint32_t i = 0u; i < origin_count; i++) {
        if ((origins[i].score + 127) > list.onset_threshold) {
            old = enter(&list, old, search, model, scores, &origins[i]);
        }
    }
    (void)pass(&list, old, search, UINT32_MAX, &model->templates, scores);
    search->beam = most(search->best - list.threshold, 0);
    search->spare = search->tokens;
    search->tokens = list.first;
    search->count = (uint32_t)(list.next - list.first);
    search->now++;

    const sayso_token *ends[ENDS_PER_FRAME];
    const uint32_t end_count = survey(search, &model->templates, ends);
    if ((end_count > 0u) && (sayso_lattice_room(lattice, model) < end_count)) {
        make_room(search, lattice, model);
    }
    for (uint32_t i = 0u; i < end_count; i++) {
        /* When listening, a path that fits worse than the fillers is no hypothesis. */
        if (one_phrase || (ends[i]->score > 0)) {
            end_word(search, lattice, model, ends[i]);
        }
    }
}

void sayso_search_cut(sayso_search *search, const sayso_link *last, int32_t spared) {
    const int32_t oldest = frames_between(last->end, search->now) + OVERLAP;
    uint32_t kept = 0u;
    search->best = 0;
    search->best_link = SAYSO_NONE;
    for (uint32_t i = 0u; i < search->count; i++) {
        sayso_token token = search->tokens[i];
        if (((token.dwell & SAYSO_OPENS_PHRASE) != 0u) &&
            ((token_age(search, &token) <= oldest) || (token.score > spared))) {
            token.score -= (token.link == SAYSO_NONE) ? 0 : most(last->total, 0);
            token.link = SAYSO_NONE;
            search->best = most(search->best, token.score);
            search->tokens[kept] = token;
            kept++;
        }
    }
    search->count = kept;
}
