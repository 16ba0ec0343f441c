/* What a model costs on a Cortex-M4, from its shape. */
#include "model.h"

uint32_t sayso_instructions_per_second(const sayso_model *model) {
    const uint32_t width = model->encoder.width;
    const uint32_t blocks = model->encoder.block_count;
    const uint32_t dimensions = model->projection.dimensions;
    const uint32_t products =
        (width * (SAYSO_NORMALISED_WIDTH + (blocks * width))) +
        (dimensions * (projection_width(&model->projection) + model->matcher.column_count));
    const uint32_t frame = 20000u + ((products * 29u) / 32u) + (20u * width * blocks) +
                           (6u * model->matcher.column_count) + (24u * model->matcher.state_count);
    return frame * SAYSO_FRAMES_PER_SECOND;
}
