/* One frame, from its portrait column to the decoder. */
#include "../frontend/plp.h"
#include "recognizer.h"

void sayso_hear_column(sayso *recognizer, sayso_normaliser *normaliser, const int16_t *column) {
    const sayso_model *model = &recognizer->model;
    sayso_decoder *decoder = &recognizer->decoder;
    const uint32_t frame = decoder->history.now;
    int8_t *stacked = (int8_t *)decoder->scratch;
    void *scratch = &stacked[projection_width(&model->projection)];
    int8_t *normalised = &recognizer->recent[recent_offset(frame)];
    sayso_normalise(normaliser, column, normalised);
    sayso_measure_frame(frame_at(&decoder->history, frame + model->projection.lag), column,
                        normalised);
#ifndef SAYSO_NO_ENCODER
    if (model->encoder.width != 0u) {
        sayso_encode(&model->encoder, recognizer->encoder_history, frame, normalised, scratch,
                     stacked);
    }
#endif
#ifndef SAYSO_NO_PLP
    if (model->projection.plp != 0u) {
        sayso_plp(normalised, model->filterbank.band_count);
    }
#endif
    sayso_project(&model->projection, recognizer->recent, frame, stacked,
                  (sayso_projection_scratch *)scratch, features_at(&decoder->history, frame));
    sayso_decode_frame(decoder, model);
}

void sayso_drain(sayso *recognizer) {
    const int16_t silence[SAYSO_BAND_SLOTS] = {0};
    /* A copy, since the noise will still be there when audio goes on. */
    sayso_normaliser normaliser = recognizer->normaliser;
    for (uint32_t frame = 0u; frame <= recognizer->model.projection.lag; frame++) {
        sayso_hear_column(recognizer, &normaliser, silence);
    }
}
