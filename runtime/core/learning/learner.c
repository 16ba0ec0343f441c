/* From a lesson's takes to an entry of the block. */
#include "learner.h"

#include <string.h>

#include "merge.h"

typedef char learner_fits[(sizeof(struct sayso_learner) <= SAYSO_LEARNER_BYTES) ? 1 : -1];

/* A template's shape, much as the trainer makes it. */
#define FRAMES_A_STATE 2u
#define FEWEST_STATES 4u
#define ONSET_STATES 4u
#define SHORTEST_WITH_PAUSE 25u /* frames: a command as long as this may be several words */
#define LIKE_NOISE 90           /* Q7: a faint state's correlation with a noise filler */
#define USUAL_SPREAD 87u        /* Q8, for one take */

#define TRAINED_WEIGHT 2u /* the takes that a trained template counts as */
#define CLEAN_CONTRAST 40 /* 30 dB: a noisier take is not made noisier still */

/* Q8 correlations. */
#define LIKE_TAKE 110
#define SAME_WORD 198
#define SAME_THROUGHOUT 150
#define REFUSAL_CLOSER 8  /* since things to refuse are meant to be near */
#define LEARNED_CLOSER 20 /* two templates that were both made here are more alike */

static uint32_t frames_of(const sayso_recording *take) {
    return take->end - take->first;
}

static void start_from(sayso_learner *learner, const sayso_recording *take) {
    const uint32_t frames = frames_of(take);
    const uint32_t states =
        (uint32_t)most((int32_t)((frames + 1u) / FRAMES_A_STATE), (int32_t)FEWEST_STATES);
    sayso_make_example(learner->recognizer, take, 0u, &learner->example);
    sayso_draft_divide(&learner->draft, &learner->example, SAYSO_LEAD_IN, SAYSO_LEAD_IN + frames,
                       states);
}

/* A word to refine may lie anywhere in its take. */
static int32_t align(sayso_learner *learner) {
    if (learner->lesson == SAYSO_REFINE) {
        return sayso_draft_align(&learner->draft, &learner->example, SAYSO_TAKE_FRAMES,
                                 SAYSO_TAKE_FRAMES, &learner->recognizer->model.parameters);
    }
    return sayso_draft_align(&learner->draft, &learner->example, SAYSO_LEAD_IN + SAYSO_EDGE_SLACK,
                             SAYSO_LEAD_OUT + SAYSO_EDGE_SLACK, NULL);
}

/* Another word may fit better, as it does when the word was mistaken, but not twice as well. */
static bool is_like_the_word(sayso_learner *learner) {
    const sayso_templates *templates = &learner->recognizer->model.templates;
    const uint32_t first = word_first_template(templates, learner->word);
    const uint32_t end = word_first_template(templates, learner->word + 1u);
    int32_t own = SAYSO_DEAD;
    int32_t other = 0;
    for (uint32_t index = 0u; index < templates->template_count; index++) {
        const int32_t score =
            sayso_draft_load(&learner->draft, templates, index) ? align(learner) : SAYSO_DEAD;
        if ((index < first) || (index >= end)) {
            other = most(other, score);
        } else if (score > own) {
            own = score;
            learner->refined = (learner->kept == 0u) ? index : learner->refined;
        } else {
            /* another of its templates fits better */
        }
    }
    return (own > learner->recognizer->model.parameters.word_cost) && ((2 * own) > other);
}

bool sayso_is_like(sayso_learner *learner) {
    const sayso_recording *take = &learner->takes[learner->kept];
    if ((learner->lesson != SAYSO_REFINE) && (learner->kept == 0u)) {
        start_from(learner, take);
        return true;
    }
    sayso_make_example(learner->recognizer, take, 0u, &learner->example);
    if (learner->lesson == SAYSO_REFINE) {
        return is_like_the_word(learner);
    }
    (void)align(learner);
    const bool like = sayso_draft_fit(&learner->draft, &learner->example).mean >= LIKE_TAKE;
    if (like) {
        sayso_draft_add(&learner->draft, &learner->example);
        sayso_draft_update(&learner->draft);
    }
    return like;
}

/* Adds each take to the sums with its copies, which inherit an alignment that noise has not
 * blurred. Returns the takes' mean correlation with the states as they were. */
static int32_t add_takes(sayso_learner *learner, uint32_t copies) {
    int32_t sum = 0;
    for (uint32_t i = 0u; i < learner->kept; i++) {
        const sayso_recording *take = &learner->takes[i];
        sayso_make_example(learner->recognizer, take, 0u, &learner->example);
        (void)align(learner);
        sum += sayso_draft_fit(&learner->draft, &learner->example).mean;
        for (uint32_t copy = 0u; copy <= copies; copy++) {
            if ((copy != 0u) && (take->contrast >= CLEAN_CONTRAST)) {
                sayso_make_example(learner->recognizer, take, copy, &learner->example);
            }
            sayso_draft_add(&learner->draft, &learner->example);
        }
    }
    sayso_draft_update(&learner->draft);
    return divide(sum, (int32_t)learner->kept);
}

/* The take of median length. */
static const sayso_recording *usual_take(const sayso_learner *learner) {
    const sayso_recording *usual = NULL;
    for (uint32_t i = 0u; i < learner->kept; i++) {
        const sayso_recording *take = &learner->takes[i];
        uint32_t no_longer = 0u;
        for (uint32_t other = 0u; other < learner->kept; other++) {
            no_longer += (frames_of(&learner->takes[other]) <= frames_of(take)) ? 1u : 0u;
        }
        if (((2u * no_longer) >= learner->kept) &&
            ((usual == NULL) || (frames_of(take) < frames_of(usual)))) {
            usual = take;
        }
    }
    return usual;
}

static bool is_faint(sayso_learner *learner, uint32_t state) {
    const sayso_templates *templates = &learner->recognizer->model.templates;
    int8_t filler[SAYSO_MAX_DIMENSIONS];
    bool faint = false;
    for (uint32_t i = 0u; i < templates->noise_count; i++) {
        sayso_unpack_vector(templates, i, filler);
        faint = faint || (sayso_correlate(filler, draft_vector(&learner->draft, state),
                                          templates->dimensions) > LIKE_NOISE);
    }
    return faint;
}

/* The word may end before its last states, if they are as faint as noise. */
static void set_flags(sayso_learner *learner) {
    sayso_draft *draft = &learner->draft;
    const uint32_t last = draft->count - 1u;
    uint32_t exit = last;
    while (((last - exit) < (draft->count / 2u)) && is_faint(learner, exit)) {
        exit--;
    }
    const bool may_pause = learner->entry.usual_frames >= SHORTEST_WITH_PAUSE;
    for (uint32_t state = 0u; state <= last; state++) {
        uint32_t flags = (state == last) ? (uint32_t)SAYSO_STATE_LAST : 0u;
        flags |= ((state == last) || (state == exit)) ? (uint32_t)SAYSO_STATE_EXIT : 0u;
        if (state < ONSET_STATES) {
            flags |= (uint32_t)SAYSO_STATE_ONSET;
        } else {
            flags |= (may_pause && ((state + 3u) <= last)) ? (uint32_t)SAYSO_STATE_PAUSE : 0u;
        }
        draft_marks(draft, state)[0] = (uint8_t)flags;
    }
}

static void enrol(sayso_learner *learner) {
    sayso_entry *entry = &learner->entry;
    const int32_t takes = (int32_t)learner->kept;
    const sayso_recording *usual = usual_take(learner);
    start_from(learner, usual);
    sayso_draft_weigh(&learner->draft, 0u);
    (void)add_takes(learner, 0u);
    sayso_draft_weigh(&learner->draft, 0u);
    const int32_t distance = SAYSO_ONE - add_takes(learner, SAYSO_COPIES);
    entry->lesson = (uint16_t)learner->lesson;
    entry->usual_frames = (uint16_t)frames_of(usual);
    /* The takes lie nearer to their own mean than a new one will. */
    entry->spread = (takes == 1)
                        ? (uint16_t)USUAL_SPREAD
                        : (uint16_t)clamp(divide(distance * (takes + 1), takes - 1), 0, SAYSO_ONE);
    entry->takes = (uint16_t)takes;
    entry->weight = (uint16_t)takes;
    set_flags(learner);
}

/* Returns false if it would need an entry for which there is no room. */
static bool refine(sayso_learner *learner) {
    const sayso_templates *templates = &learner->recognizer->model.templates;
    const uint32_t index = learner->refined;
    sayso_entry *entry = &learner->entry;
    sayso_cursor cursor = sayso_cursor_of(&learner->block);
    bool known;
    if (learner->is_trained) {
        entry->lesson = (uint16_t)SAYSO_REFINE;
        entry->replaced = (uint16_t)index; /* the model's words come first, as they did */
        known = sayso_seek_refinement(&cursor, index);
    } else {
        entry->lesson = (uint16_t)SAYSO_ENROL;
        known = sayso_seek_id(&cursor, entry_id(entry));
        entry->replaced = cursor.entry.replaced;
    }
    const uint32_t weight = known ? cursor.entry.weight : TRAINED_WEIGHT;
    (void)sayso_draft_load(&learner->draft, templates, index);
    sayso_draft_weigh(&learner->draft, weight * (1u + SAYSO_COPIES));
    (void)add_takes(learner, SAYSO_COPIES);
    entry->usual_frames = (uint16_t)template_usual_frames(templates, index);
    entry->spread = (uint16_t)template_spread(templates, index);
    entry->takes =
        (uint16_t)least((int32_t)(template_takes(templates, index) + learner->kept), INT16_MAX);
    entry->weight = (uint16_t)least((int32_t)(weight + learner->kept), (int32_t)SAYSO_MOST_WEIGHT);
    /* Only the last state may say that it is. And the old expectation still counts half, as one
     * that fell with every noisy take would let other words through. */
    for (uint32_t state = 0u; state < learner->draft.count; state++) {
        uint8_t *marks = draft_marks(&learner->draft, state);
        const uint32_t last =
            ((state + 1u) == learner->draft.count) ? (uint32_t)SAYSO_STATE_LAST : 0u;
        marks[0] = (uint8_t)((marks[0] & SAYSO_STATE_FLAGS & ~(uint32_t)SAYSO_STATE_LAST) | last);
        marks[1] =
            (uint8_t)((marks[1] +
                       state_expected(templates, template_first_state(templates, index) + state)) /
                      2);
    }
    return known || learner->has_room;
}

/* The id of a word or a refusal; 0 for a decoy of the model's, which has no name. */
static uint32_t id_of(const sayso_learner *learner, uint32_t word) {
    const sayso_model *model = &learner->recognizer->model;
    uint32_t id = (word < model->names.word_count) ? sayso_name_at(&model->names, word).id : 0u;
    uint32_t refusal =
        model->templates.word_count - (learner->block.arc_count - learner->block.word_count);
    sayso_cursor cursor = sayso_cursor_of(&learner->block);
    while (sayso_next_entry(&cursor)) {
        if (entry_is(&cursor.entry, SAYSO_REFUSE)) {
            id = (refusal == word) ? entry_id(&cursor.entry) : id;
            refusal++;
        }
    }
    return id;
}

/* Aligns each known template with a take whose frames are the draft's states. Two things to
 * refuse may be alike. Returns the nearest word that is too like it, or SAYSO_NO_WORD. */
static uint32_t find_duplicate(sayso_learner *learner) {
    const sayso_model *model = &learner->recognizer->model;
    const sayso_templates *templates = &model->templates;
    sayso_draft *draft = &learner->draft;
    sayso_example *said = &learner->example;
    const uint32_t count = draft->count;
    sayso_make_example(learner->recognizer, usual_take(learner), 0u, said);
    (void)align(learner);
    for (uint32_t frame = 0u; frame < said->count; frame++) {
        if (said->labels[frame] != SAYSO_NO_STATE) {
            (void)memcpy(said->features[frame], draft_vector(draft, said->labels[frame]),
                         draft->dimensions);
        }
    }
    const uint32_t words =
        (learner->lesson == SAYSO_ENROL) ? templates->word_count : model->names.word_count;
    uint32_t found = SAYSO_NO_WORD;
    int32_t nearest = 0;
    for (uint32_t word = 0u; word < words; word++) {
        sayso_cursor cursor = sayso_cursor_of(&learner->block);
        const bool learned =
            sayso_seek_id(&cursor, id_of(learner, word)) && entry_is(&cursor.entry, SAYSO_ENROL);
        const int32_t closer = (learned ? LEARNED_CLOSER : 0) +
                               ((learner->lesson == SAYSO_REFUSE) ? REFUSAL_CLOSER : 0);
        for (uint32_t index = word_first_template(templates, word);
             index < word_first_template(templates, word + 1u); index++) {
            if (sayso_draft_load(draft, templates, index)) {
                (void)align(learner);
                const sayso_fit fit = sayso_draft_fit(draft, said);
                if ((fit.mean > nearest) && (fit.mean >= (SAME_WORD + closer)) &&
                    (fit.worst >= (SAME_THROUGHOUT + (2 * closer)))) {
                    nearest = fit.mean;
                    found = word;
                }
            }
        }
    }
    draft->count = count;
    sayso_draft_update(draft); /* its sums are as they were */
    return found;
}

sayso_status sayso_learner_finish(sayso_learner *learner, void *block, size_t capacity,
                                  size_t *size, uint32_t *similar) {
    sayso_entry *entry = &learner->entry;
    sayso_status status = SAYSO_OK;
    *size = 0u;
    *similar = 0u;
    if (learner->kept < ((learner->lesson == SAYSO_ENROL) ? 2u : 1u)) {
        return SAYSO_ERROR_FEW_TAKES;
    }
    if (learner->lesson == SAYSO_REFINE) {
        status = refine(learner) ? SAYSO_OK : SAYSO_ERROR_FULL;
    } else {
        enrol(learner);
    }
    entry->state_count = (uint16_t)learner->draft.count;
    for (uint32_t state = 0u; state < entry->state_count; state++) {
        (void)memcpy(&learner->marks[2u * state], draft_marks(&learner->draft, state), 2u);
    }
    const uint32_t duplicate =
        (learner->lesson == SAYSO_REFINE) ? SAYSO_NO_WORD : find_duplicate(learner);
    if (duplicate != SAYSO_NO_WORD) {
        *similar = id_of(learner, duplicate);
        status = SAYSO_ERROR_TOO_LIKE;
    }
    if (status == SAYSO_OK) {
        status = sayso_block_add(&learner->block, entry, block, capacity, size);
    }
    if (learner->lesson != SAYSO_REFINE) {
        start_from(learner, usual_take(learner)); /* for any further take to be judged by */
    }
    sayso_await_take(learner);
    return status;
}

/* Whether this lesson can be given under this name. */
static sayso_status check_name(sayso_learner *learner, bool is_word_list) {
    const sayso_names *names = &learner->recognizer->model.names;
    const uint32_t id = entry_id(&learner->entry);
    learner->word = sayso_name_number(names, id);
    learner->is_trained = learner->word < (names->word_count - learner->block.word_count);
    if (learner->lesson == SAYSO_REFINE) {
        return (learner->word < names->word_count) ? SAYSO_OK : SAYSO_ERROR_UNKNOWN_ID;
    }
    if ((learner->lesson == SAYSO_ENROL) && !is_word_list) {
        return SAYSO_ERROR_GRAMMAR;
    }
    sayso_cursor cursor = sayso_cursor_of(&learner->block);
    if ((learner->word < ((uint32_t)names->word_count + names->rule_count)) ||
        sayso_seek_id(&cursor, id)) {
        return SAYSO_ERROR_NAME;
    }
    return learner->has_room ? SAYSO_OK : SAYSO_ERROR_FULL;
}

sayso_status sayso_learner_begin(sayso_learner **learner, void *memory, size_t memory_size,
                                 const sayso_knowledge *knowledge, sayso_lesson lesson,
                                 const char *name, size_t name_length) {
    sayso_merger merger;
    sayso_learned_info info;
    sayso *recognizer = NULL;
    sayso_status status = sayso_merger_read(&merger, knowledge, &info);
    *learner = NULL;
    if (status != SAYSO_OK) {
        return status;
    }
    if (!sayso_is_fit_name((const uint8_t *)name, name_length)) {
        return SAYSO_ERROR_NAME;
    }
    if ((uint32_t)lesson > (uint32_t)SAYSO_REFUSE) {
        return SAYSO_ERROR_MALFORMED;
    }
    if (memory_size < info.learner_bytes) {
        return SAYSO_ERROR_WORKSPACE;
    }
    status = sayso_merger_start(&merger, &info, &recognizer, memory, memory_size,
                                info.model.sample_rate);
    if (status != SAYSO_OK) {
        return status;
    }
    sayso_set_mode(recognizer, SAYSO_PUSH_TO_TALK); /* with the gate closed, nothing is searched */
    sayso_learner *fresh = (sayso_learner *)(void *)&((uint8_t *)memory)[info.workspace_bytes];
    (void)memset(fresh, 0, sizeof(*fresh));
    (void)memcpy((void *)fresh->name, (const void *)name, name_length);
    fresh->recognizer = recognizer;
    fresh->block = merger.block;
    fresh->lesson = lesson;
    fresh->has_room = sayso_has_room(&merger.model, &merger.block, 1u);
    fresh->entry.name = fresh->name;
    fresh->entry.name_length = (uint16_t)name_length;
    fresh->entry.marks = fresh->marks;
    fresh->entry.vectors = fresh->draft.vectors;
    fresh->draft.dimensions = merger.block.dimensions;
    sayso_await_take(fresh);
    status = check_name(fresh, sayso_is_word_list(&merger.model, knowledge->blob));
    *learner = (status == SAYSO_OK) ? fresh : NULL;
    return status;
}
