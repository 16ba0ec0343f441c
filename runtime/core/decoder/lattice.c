#include "lattice.h"

#include <string.h>

void sayso_lattice_clear(sayso_lattice *lattice, const sayso_model *model) {
    (void)memset(lattice->links, 0, (size_t)model->parameters.link_count * sizeof(sayso_link));
    (void)memset(lattice->waiting, SAYSO_NONE, sizeof(lattice->waiting));
}

void sayso_lattice_sweep(sayso_lattice *lattice, const sayso_model *model) {
    sayso_link *links = lattice->links;
    for (uint32_t i = 0u; i < SAYSO_WAITING_NODES; i++) {
        if (lattice->waiting[i] != SAYSO_NONE) {
            links[lattice->waiting[i]].reachable = true;
        }
    }
    for (int32_t i = 0; i < model->parameters.link_count; i++) {
        uint32_t behind = links[i].reachable ? links[i].previous : SAYSO_NONE;
        while ((behind != SAYSO_NONE) && !links[behind].reachable) {
            links[behind].reachable = true;
            behind = links[behind].previous;
        }
    }
    for (int32_t i = 0; i < model->parameters.link_count; i++) {
        links[i].frames = links[i].reachable ? links[i].frames : 0u;
        links[i].reachable = false;
    }
}

uint32_t sayso_lattice_room(const sayso_lattice *lattice, const sayso_model *model) {
    uint32_t room = 0u;
    for (int32_t i = 0; i < model->parameters.link_count; i++) {
        room += (lattice->links[i].frames == 0u) ? 1u : 0u;
    }
    return room;
}

static void note_rival(sayso_link *word, int32_t total, uint32_t competitor) {
    if (total > word->rival) {
        word->rival = total;
        word->competitor = (uint16_t)competitor;
    }
}

/* Words compete if they share most of the shorter one's frames. One that ends later has had more
 * frames to score in, so it counts by how far it trails the best path. Returns a free slot. */
static uint32_t compare(sayso_lattice *lattice, const sayso_model *model, sayso_link *word,
                        int32_t best) {
    uint32_t vacant = SAYSO_NONE;
    const uint32_t start = start_of(word);
    for (int32_t i = 0; i < model->parameters.link_count; i++) {
        sayso_link *other = &lattice->links[i];
        if (other->frames == 0u) {
            vacant = (uint32_t)i;
        } else if ((2 * frames_between(start, other->end)) <= least(other->frames, word->frames)) {
            /* over before this one began */
        } else if (other->word == word->word) {
            note_rival(word, other->rival, other->competitor);
        } else {
            note_rival(word, other->total, other->word);
            const int32_t since = (other->end == word->end) ? 0 : most(best - other->total, 0);
            note_rival(other, word->total - since, word->word);
        }
    }
    return vacant;
}

static bool can_continue(const sayso_model *model, const sayso_link *link, uint32_t now) {
    return frames_between(link->end, now) <= model->parameters.longest_pause;
}

/* The place of the node's holder, or else an empty one or the weakest's; none if that is better. */
static uint8_t *place_for(sayso_lattice *lattice, const sayso_model *model,
                          const sayso_link *word) {
    uint8_t *place = NULL;
    int32_t weakest = word->total;
    for (uint32_t i = 0u; i < SAYSO_WAITING_NODES; i++) {
        int32_t total = INT32_MIN;
        if (lattice->waiting[i] != SAYSO_NONE) {
            const sayso_link *holder = &lattice->links[lattice->waiting[i]];
            if (holder->node == word->node) {
                const bool spent = !can_continue(model, holder, word->end) &&
                                   !node_completes(&model->grammar, holder->node);
                return (spent || (word->total > holder->total)) ? &lattice->waiting[i] : NULL;
            }
            total = holder->total;
        }
        if (total < weakest) {
            weakest = total;
            place = &lattice->waiting[i];
        }
    }
    return place;
}

void sayso_lattice_arrive(sayso_lattice *lattice, const sayso_model *model, sayso_link *word,
                          int32_t best) {
    const uint32_t vacant = compare(lattice, model, word, best);
    uint8_t *place = place_for(lattice, model, word);
    if ((place != NULL) && (vacant != SAYSO_NONE)) {
        lattice->links[vacant] = *word;
        *place = (uint8_t)vacant;
    }
}

int32_t sayso_final_score(const sayso_model *model, const sayso_link *link) {
    const sayso_grammar *grammar = &model->grammar;
    const bool broken_off =
        node_continues(grammar, link->node) && !node_completes(grammar, link->node);
    return link->total -
           (broken_off ? model->parameters.incomplete_cost : node_end_cost(grammar, link->node));
}

uint32_t sayso_lattice_best(const sayso_lattice *lattice, const sayso_model *model,
                            bool prefers_complete) {
    uint32_t found = SAYSO_NONE;
    int32_t best = INT32_MIN;
    for (uint32_t i = 0u; i < SAYSO_WAITING_NODES; i++) {
        if (lattice->waiting[i] != SAYSO_NONE) {
            const sayso_link *link = &lattice->links[lattice->waiting[i]];
            const bool shunned = prefers_complete && !node_completes(&model->grammar, link->node);
            const int32_t score = sayso_final_score(model, link) + (shunned ? SAYSO_DEAD : 0);
            if (score > best) {
                best = score;
                found = lattice->waiting[i];
            }
        }
    }
    return found;
}

/* Keeps the list in order, with the better of two at one node. Shifting it would link memmove. */
static uint32_t insert(sayso_origin *origins, uint32_t count, sayso_origin origin) {
    sayso_origin carried = origin;
    for (uint32_t place = 0u; place < count; place++) {
        const sayso_origin there = origins[place];
        const bool same = there.node == carried.node;
        if (same ? (carried.score > there.score) : (carried.node < there.node)) {
            origins[place] = carried;
            carried = there;
        }
        if (same) {
            return count;
        }
    }
    origins[count] = carried;
    return count + 1u;
}

uint32_t sayso_lattice_origins(const sayso_lattice *lattice, const sayso_model *model, uint32_t now,
                               bool one_phrase, sayso_origin *origins) {
    const sayso_origin start = {0, 0u, SAYSO_NONE, true};
    const int32_t deepest = least(model->parameters.link_count / 2, (int32_t)SAYSO_LONGEST_CHAIN);
    origins[0] = start;
    uint32_t count = 1u;
    for (uint32_t i = 0u; i < SAYSO_WAITING_NODES; i++) {
        const uint8_t index = lattice->waiting[i];
        if ((index == SAYSO_NONE) || (lattice->links[index].depth >= deepest)) {
            continue;
        }
        const sayso_link *link = &lattice->links[index];
        if (!one_phrase) {
            const int32_t score = sayso_final_score(model, link) - model->parameters.restart_cost;
            const sayso_origin afresh = {score, 0u, index, true};
            count = insert(origins, count, afresh);
        }
        if (node_continues(&model->grammar, link->node) && can_continue(model, link, now) &&
            (link->phrase_words < (uint32_t)SAYSO_MAX_PHRASE_WORDS)) {
            const sayso_origin onwards = {link->total, link->node, index, false};
            count = insert(origins, count, onwards);
        }
    }
    return count;
}
