/* Setting a recogniser up inside the caller's memory. */
#include <string.h>

#include "recognizer.h"

/* Room for the structure with 64-bit pointers, so that the size is the same everywhere. */
#define STRUCTURE_BYTES 832u
typedef char structure_fits[(sizeof(struct sayso) <= STRUCTURE_BYTES) ? 1 : -1];
#define DIALOGUE_BYTES 168u
typedef char dialogue_fits[(sizeof(sayso_dialogue) <= DIALOGUE_BYTES) ? 1 : -1];
typedef char link_size_is_fixed[(sizeof(sayso_link) == 44u) ? 1 : -1];

typedef struct {
    uint8_t *base;
    uint32_t used;
} arena;

static void *carve(arena *memory, size_t size) {
    void *part = (memory->base == NULL) ? NULL : &memory->base[memory->used];
    memory->used += round_up((uint32_t)size, 8u);
    return part;
}

static uint32_t switch_bytes(const sayso_model *model) {
    return round_up((uint32_t)model->names.word_count + model->names.rule_count, 8u) / 8u;
}

/* A power of two, so that the ring survives the frame counter's wrap. */
static size_t ring_frames(const sayso_model *model) {
    return (size_t)1u << bit_length(
               (uint32_t)(model->parameters.history_frames + SAYSO_LOOK_AHEAD) - 1u);
}

static size_t scratch_bytes(const sayso_model *model) {
    const uint32_t stage = (uint32_t)most((int32_t)sayso_encoder_scratch_bytes(&model->encoder),
                                          (int32_t)sizeof(sayso_projection_scratch));
    const int32_t features = (int32_t)(projection_width(&model->projection) + stage);
    return (size_t)most((int32_t)sayso_decoder_scratch_bytes(model),
                        most((int32_t)sizeof(sayso_portrait_scratch), features));
}

uint32_t sayso_lay_out(const sayso_model *model, sayso *recognizer) {
    arena memory = {(uint8_t *)recognizer, STRUCTURE_BYTES};
    const size_t frames = ring_frames(model);
    /* Without the second pass, features are kept only for a press to look back on. */
    const size_t feature_frames = (model->parameters.second_pass != 0)
                                      ? ((size_t)model->parameters.history_frames + 1u)
                                      : 16u;
    const size_t token_bytes = (size_t)model->parameters.token_count * sizeof(sayso_token);
    int16_t *samples = (int16_t *)carve(&memory, (model->filterbank.window + 1u) * sizeof(int16_t));
    int8_t *history = (int8_t *)carve(&memory, model->encoder.history_bytes);
    int8_t *recent = (int8_t *)carve(&memory, SAYSO_RECENT_COLUMNS * SAYSO_NORMALISED_WIDTH);
    sayso_frame *measures = (sayso_frame *)carve(&memory, frames * sizeof(sayso_frame));
    int8_t *features = (int8_t *)carve(&memory, feature_frames * model->templates.dimensions);
    sayso_token *tokens = (sayso_token *)carve(&memory, token_bytes);
    sayso_token *spare = (sayso_token *)carve(&memory, token_bytes);
    uint8_t *wanted = (uint8_t *)carve(&memory, model->templates.vector_count / SAYSO_TILE_ROWS);
    sayso_link *links =
        (sayso_link *)carve(&memory, (size_t)model->parameters.link_count * sizeof(sayso_link));
    uint8_t *switches = (uint8_t *)carve(&memory, switch_bytes(model));
    void *dialogue = carve(&memory, model->roles.present ? DIALOGUE_BYTES : 0u);
    void *scratch = carve(&memory, scratch_bytes(model));
    if (recognizer != NULL) {
        recognizer->framer.samples = samples;
        recognizer->encoder_history = history;
        recognizer->recent = recent;
        recognizer->dialogue = model->roles.present ? (sayso_dialogue *)dialogue : NULL;
        sayso_decoder *decoder = &recognizer->decoder;
        decoder->history.frames = measures;
        decoder->history.features = features;
        decoder->history.mask = (uint16_t)(frames - 1u);
        decoder->history.feature_rows = (uint16_t)feature_frames;
        decoder->history.depth = (uint16_t)model->parameters.history_frames;
        decoder->history.dimensions = model->templates.dimensions;
        decoder->search.tokens = tokens;
        decoder->search.spare = spare;
        decoder->search.wanted = wanted;
        decoder->lattice.links = links;
        decoder->settings.switched_off = switches;
        decoder->scratch = scratch;
    }
    return memory.used;
}

sayso_status sayso_model_validate(const void *blob, size_t size, sayso_model_info *info) {
    sayso_model model;
    const sayso_status status = sayso_model_read(blob, size, &model, info);
    if ((status == SAYSO_OK) || (status == SAYSO_ERROR_STAGE_MISSING)) {
        info->workspace_bytes = sayso_lay_out(&model, NULL);
    }
    return status;
}

sayso_status sayso_set_up(sayso **recognizer, void *workspace, size_t workspace_size,
                          const sayso_model *model, uint32_t sample_rate) {
    const uint32_t needed = sayso_lay_out(model, NULL);
    sayso_status status = SAYSO_OK;
    if (sample_rate != model->filterbank.sample_rate) {
        status = SAYSO_ERROR_SAMPLE_RATE;
    } else if (((uintptr_t)workspace % 8u) != 0u) {
        status = SAYSO_ERROR_ALIGNMENT;
    } else if ((workspace == NULL) || (workspace_size < needed)) {
        status = SAYSO_ERROR_WORKSPACE;
    } else {
        sayso *fresh = (sayso *)workspace;
        (void)memset(workspace, 0, needed);
        fresh->model = *model;
        (void)sayso_lay_out(model, fresh);
        sayso_reset(fresh);
        *recognizer = fresh;
    }
    return status;
}

sayso_status sayso_init(sayso **recognizer, void *workspace, size_t workspace_size,
                        const void *blob, size_t blob_size, uint32_t sample_rate) {
    sayso_model model;
    sayso_model_info info;
    const sayso_status status = sayso_model_read(blob, blob_size, &model, &info);
    *recognizer = NULL;
    return (status == SAYSO_OK)
               ? sayso_set_up(recognizer, workspace, workspace_size, &model, sample_rate)
               : status;
}

void sayso_restart(sayso *recognizer) {
    sayso_decoder *decoder = &recognizer->decoder;
    recognizer->framer.filled = 0u;
    (void)memset(&recognizer->normaliser, 0, sizeof(recognizer->normaliser));
    (void)memset(recognizer->encoder_history, 0, recognizer->model.encoder.history_bytes);
    (void)memset(recognizer->recent, 0, SAYSO_RECENT_COLUMNS * SAYSO_NORMALISED_WIDTH);
    (void)memset(decoder->history.frames, 0, (decoder->history.mask + 1u) * sizeof(sayso_frame));
    decoder->explained = decoder->history.now;
    sayso_decoder_start(decoder, &recognizer->model, sayso_task_of(recognizer->mode), 0u);
    recognizer->recording_start = recognizer->samples_heard;
    recognizer->anchor_sample = recognizer->samples_heard;
    recognizer->anchor_frame = decoder->history.now;
    recognizer->flushing = false;
}

void sayso_reset(sayso *recognizer) {
    /* A minute short of wrapping, so that every longer test crosses the wrap. */
    recognizer->decoder.history.now = 0u - (60u * SAYSO_FRAMES_PER_SECOND);
    recognizer->samples_heard = 0u;
    recognizer->mode = SAYSO_CONTINUOUS;
    recognizer->reports_refusals = false;
    recognizer->uses_dialogue = true;
    if (has_dialogue(recognizer)) {
        const sayso_model *model = &recognizer->model;
        sayso_dialogue_start(recognizer->dialogue,
                             (uint32_t)model->roles.centiseconds * model->filterbank.sample_rate /
                                 100u,
                             model->roles.has_wake);
    }
    (void)sayso_take_level(recognizer);
    sayso_set_sensitivity(recognizer, (uint32_t)recognizer->model.parameters.sensitivity_percent);
    (void)memset(recognizer->decoder.settings.switched_off, 0, switch_bytes(&recognizer->model));
    sayso_restart(recognizer);
}
