/* The merged names, grammar, roles and parameters. */
#include <string.h>

#include "tables.h"

/* As the trainer sizes a model. */
#define FEW_TOKENS 160
#define TOKENS 70
#define TOKENS_IN_TWO_WORDS 7
#define FEWER_IN_ONE_PASS 24
#define MOST_TOKENS_IN_ONE_PASS 200
#define MOST_TOKENS 4096
#define LONGEST_HISTORY 1024

void sayso_write_names(sayso_writer *out, sayso_merger *merger) {
    const sayso_names *old = &merger->model.names;
    const sayso_block *block = &merger->block;
    sayso_names *names = &merger->merged.names;
    names->word_count = (uint16_t)(old->word_count + block->word_count);
    names->rule_count = (uint16_t)(old->rule_count + block->word_count);
    sayso_write_field(out, names->word_count);
    sayso_write_field(out, names->rule_count);

    names->ends = writer_place(out);
    sayso_write_bytes(out, old->ends, 2u * old->word_count);
    const uint32_t words_end = read_u16(old->ends, old->word_count - 1u);
    uint32_t end = words_end;
    sayso_cursor cursor = sayso_cursor_of(block);
    while (sayso_next_entry(&cursor)) {
        if (entry_is(&cursor.entry, SAYSO_ENROL)) {
            end += cursor.entry.name_length;
            sayso_write_field(out, end);
        }
    }
    /* An enrolled word's rule has no text of its own. */
    for (uint32_t rule = 0u; rule < names->rule_count; rule++) {
        const uint32_t own = (rule < old->rule_count) ? read_u16(old->ends, old->word_count + rule)
                                                      : names_text_bytes(old);
        sayso_write_field(out, own + block->name_bytes);
    }

    names->text = writer_place(out);
    sayso_write_bytes(out, old->text, words_end);
    cursor = sayso_cursor_of(block);
    while (sayso_next_entry(&cursor)) {
        if (entry_is(&cursor.entry, SAYSO_ENROL)) {
            sayso_write_bytes(out, cursor.entry.name, cursor.entry.name_length);
        }
    }
    sayso_write_bytes(out, &old->text[words_end], names_text_bytes(old) - words_end);
}

/* Each new word has a node of its own after the model's, where a refusal's accepts nothing. */
static void write_nodes(sayso_writer *out, const sayso_grammar *old, const sayso_block *block) {
    const uint32_t inserted_at = node_first_arc(old, 1u);
    for (uint32_t node = 0u; node < old->node_count; node++) {
        const uint32_t closing = node_closing_arc(old, node);
        sayso_write_field(out, node_first_arc(old, node) + ((node == 0u) ? 0u : block->arc_count));
        sayso_write_field(out, node_first_accept(old, node));
        sayso_write_field(out, closing + ((closing < inserted_at) ? 0u : block->arc_count));
        sayso_write_field(out, (uint32_t)node_end_cost(old, node));
    }
    for (uint32_t added = 0u; added <= block->arc_count; added++) {
        sayso_write_field(out, node_first_arc(old, old->node_count) + block->arc_count);
        sayso_write_field(out, node_first_accept(old, old->node_count) +
                                   ((added < block->word_count) ? added : block->word_count));
        sayso_write_long(out, 0u);
    }
}

static void write_old_arcs(sayso_writer *out, const sayso_merger *merger, uint32_t first,
                           uint32_t end) {
    const sayso_grammar *old = &merger->model.grammar;
    for (uint32_t arc = first; arc < end; arc++) {
        const uint32_t word = arc_word(old, arc);
        const bool is_decoy = word >= merger->model.names.word_count;
        sayso_write_field(out, word + (is_decoy ? merger->block.word_count : 0u));
        sayso_write_field(out, arc_target(old, arc));
        sayso_write_field(out, (uint32_t)arc_cost(old, arc));
    }
}

void sayso_write_grammar(sayso_writer *out, sayso_merger *merger) {
    const sayso_model *model = &merger->model;
    const sayso_grammar *old = &model->grammar;
    const sayso_block *block = &merger->block;
    sayso_grammar *grammar = &merger->merged.grammar;
    grammar->node_count = (uint16_t)(old->node_count + block->arc_count);
    sayso_write_field(out, grammar->node_count);
    sayso_write_field(out, grammar_arc_count(old) + block->arc_count);
    sayso_write_field(out, grammar_accept_count(old) + block->word_count);
    grammar->nodes = writer_place(out);
    write_nodes(out, old, block);

    grammar->arcs = writer_place(out);
    write_old_arcs(out, merger, 0u, node_first_arc(old, 1u));
    for (uint32_t added = 0u; added < block->arc_count; added++) {
        const bool is_named = added < block->word_count;
        sayso_write_field(
            out, added + (is_named ? model->names.word_count : model->templates.word_count));
        sayso_write_field(out, old->node_count + added);
        sayso_write_field(out, 0u);
    }
    write_old_arcs(out, merger, node_first_arc(old, 1u), grammar_arc_count(old));

    const uint32_t used = node_first_accept(old, old->node_count);
    grammar->accepts = writer_place(out);
    sayso_write_bytes(out, old->accepts, 2u * used);
    for (uint32_t added = 0u; added < block->word_count; added++) {
        sayso_write_field(out, model->names.rule_count + added);
    }
    sayso_write_bytes(out, &old->accepts[2u * used], 2u * (grammar_accept_count(old) - used));
}

void sayso_write_roles(sayso_writer *out, sayso_merger *merger) {
    const sayso_roles *old = &merger->model.roles;
    if (old->roles != NULL) {
        sayso_write_field(out, old->centiseconds);
        merger->merged.roles.roles = writer_place(out);
        sayso_write_bytes(out, old->roles, merger->model.names.rule_count);
        for (uint32_t added = 0u; added < merger->block.word_count; added++) {
            sayso_write_byte(out, SAYSO_ROLE_PLAIN);
        }
    }
}

void sayso_write_parameters(sayso_writer *out, sayso_merger *merger) {
    sayso_parameters *parameters = &merger->merged.parameters;
    const sayso_templates *templates = &merger->merged.templates;
    const int32_t by_words = TOKENS + ((TOKENS_IN_TWO_WORDS * templates->word_count) / 2);
    const int32_t tokens = (parameters->second_pass != 0)
                               ? clamp(by_words, FEW_TOKENS, MOST_TOKENS)
                               : least(by_words - FEWER_IN_ONE_PASS, MOST_TOKENS_IN_ONE_PASS);
    int32_t history = parameters->history_frames;
    sayso_cursor cursor = sayso_cursor_of(&merger->block);
    while (sayso_next_entry(&cursor)) {
        if (!entry_is(&cursor.entry, SAYSO_REFINE)) {
            history = most(history, ((7 * cursor.entry.usual_frames) / 4) + parameters->open_wait);
        }
    }
    if (merger->block.arc_count > 0u) {
        parameters->token_count =
            (int16_t)most(parameters->token_count, least(tokens, templates->state_count + 8));
    }
    parameters->history_frames = (int16_t)least(history, LONGEST_HISTORY);

    uint16_t fields[sizeof(sayso_parameters) / sizeof(uint16_t)];
    (void)memcpy((void *)fields, (const void *)parameters, sizeof(fields));
    for (size_t i = 0u; i < (sizeof(fields) / sizeof(uint16_t)); i++) {
        sayso_write_field(out, fields[i]);
    }
}
