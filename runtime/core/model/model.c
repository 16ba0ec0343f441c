/* Reading a blob's sections into a model. */
#include "model.h"

#include <string.h>

#include "../values/transducer.h"
#include "sections.h"

#define MOST_PARAMETER 4096

static void read_parameters(sayso_reader *reader, sayso_parameters *parameters) {
    uint16_t fields[sizeof(sayso_parameters) / sizeof(uint16_t)];
    for (size_t i = 0u; i < (sizeof(fields) / sizeof(uint16_t)); i++) {
        const bool is_weight = (i * sizeof(uint16_t)) >= offsetof(sayso_parameters, word_weights);
        fields[i] = sayso_reader_field(reader, 0u, is_weight ? UINT16_MAX : MOST_PARAMETER);
    }
    (void)memcpy((void *)parameters, (const void *)fields, sizeof(fields));
    const uint32_t history = (uint32_t)parameters->history_frames;
    reader_require(reader, (parameters->token_count >= 16) && (parameters->link_count >= 8) &&
                               (parameters->link_count < 255) && (history >= 64u) &&
                               (history <= 1024u) && (parameters->dwell_limit >= 1) &&
                               (parameters->dwell_limit <= 127) && (parameters->linger_cost >= 1) &&
                               (parameters->pause_cost >= 1) &&
                               (parameters->sensitivity_percent <= 100));
}

static bool used_up(const sayso_reader *reader) {
    return reader->ok && (reader->left == 0u);
}

static bool read_sections(const uint8_t *blob, sayso_model *model) {
    (void)memset(model, 0, sizeof(*model));
    sayso_reader section = sayso_find_section(blob, "BAND");
    sayso_filterbank_read(&section, &model->filterbank);
    bool ok = used_up(&section);

    section = sayso_find_section(blob, "ENCO");
    const bool encodes = section.ok;
    if (encodes) {
        sayso_encoder_read(&section, &model->encoder);
        ok = ok && used_up(&section);
    }
    section = sayso_find_section(blob, "PROJ");
    sayso_projection_read(&section, &model->projection);
    ok = ok && used_up(&section) && (model->projection.encoded_width == model->encoder.width);

    section = sayso_find_section(blob, "NAME");
    sayso_names_read(&section, &model->names);
    ok = ok && used_up(&section);

    section = sayso_find_section(blob, "TMPL");
    sayso_templates_read(&section, &model->templates);
    ok = ok && used_up(&section) && (model->templates.dimensions == model->projection.dimensions) &&
         (model->templates.word_count >= model->names.word_count);

    section = sayso_find_section(blob, "GRAM");
    sayso_grammar_read(&section, &model->grammar, model->templates.word_count,
                       model->names.rule_count);
    ok = ok && used_up(&section);

#ifndef SAYSO_NO_VALUES
    section = sayso_find_section(blob, "valu");
    ok = ok && (!section.ok || sayso_transducer_check(&section, &model->names));
#endif

    section = sayso_find_section(blob, "DIAL");
    model->roles.present = section.ok;
#ifndef SAYSO_NO_DIALOGUE
    if (section.ok) {
        sayso_roles_read(&section, &model->roles, &model->names);
        ok = ok && used_up(&section);
    }
#endif

    section = sayso_find_section(blob, "RULE");
    read_parameters(&section, &model->parameters);
    const uint32_t section_count = (encodes ? 7u : 6u) + (model->roles.present ? 1u : 0u);
    return ok && used_up(&section) && sayso_requires_sections(blob, section_count);
}

uint32_t sayso_stages(void) {
    uint32_t stages = 0u;
#ifndef SAYSO_NO_ENCODER
    stages |= (uint32_t)SAYSO_STAGE_ENCODER;
#endif
#ifndef SAYSO_NO_PLP
    stages |= (uint32_t)SAYSO_STAGE_PLP;
#endif
#ifndef SAYSO_NO_VERIFIER
    stages |= (uint32_t)SAYSO_STAGE_VERIFIER;
#endif
#ifndef SAYSO_NO_DIALOGUE
    stages |= (uint32_t)SAYSO_STAGE_DIALOGUE;
#endif
    return stages;
}

sayso_status sayso_model_read(const void *blob, size_t size, sayso_model *model,
                              sayso_model_info *info) {
    const uint8_t *bytes = (const uint8_t *)blob;
    (void)memset(info, 0, sizeof(*info));
    const sayso_status status = sayso_check_frame(bytes, size, "SAYS", SAYSO_FORMAT_VERSION);
    if (status != SAYSO_OK) {
        return status;
    }
    if (!read_sections(bytes, model)) {
        return SAYSO_ERROR_MALFORMED;
    }
    info->size = read_u32(bytes, 2u);
    info->crc = read_u32(bytes, (info->size / 4u) - 1u);
    info->format_version = read_u32(bytes, 1u);
    info->sample_rate = model->filterbank.sample_rate;
    info->hop = model->filterbank.hop;
    info->stages = ((model->encoder.width != 0u) ? (uint32_t)SAYSO_STAGE_ENCODER : 0u) |
                   ((model->projection.plp != 0u) ? (uint32_t)SAYSO_STAGE_PLP : 0u) |
                   ((model->parameters.second_pass != 0) ? (uint32_t)SAYSO_STAGE_VERIFIER : 0u) |
                   (model->roles.present ? (uint32_t)SAYSO_STAGE_DIALOGUE : 0u);
    info->word_count = model->names.word_count;
    info->rule_count = model->names.rule_count;
    info->column_count = model->templates.vector_count;
    info->instructions_per_second = sayso_instructions_per_second(model);
    info->sensitivity_percent = (uint32_t)model->parameters.sensitivity_percent;
    return ((info->stages & ~sayso_stages()) == 0u) ? SAYSO_OK : SAYSO_ERROR_STAGE_MISSING;
}

static sayso_name name_of(const void *blob, uint32_t index, bool rule) {
    sayso_reader section = sayso_find_section((const uint8_t *)blob, "NAME");
    sayso_names names;
    sayso_names_read(&section, &names);
    const sayso_name none = {0u, 0u, ""};
    return (index < (rule ? names.rule_count : names.word_count))
               ? sayso_name_at(&names, rule ? (names.word_count + index) : index)
               : none;
}

sayso_name sayso_model_word(const void *blob, uint32_t index) {
    return name_of(blob, index, false);
}

sayso_name sayso_model_rule(const void *blob, uint32_t index) {
    return name_of(blob, index, true);
}

sayso_name sayso_model_notes(const void *blob) {
    const sayso_reader section = sayso_find_section((const uint8_t *)blob, "note");
    const sayso_name notes = {0u, section.ok ? section.left : 0u, (const char *)section.at};
    return notes;
}
