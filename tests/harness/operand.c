/* Draws the type, layout, quantization and values of a call's tensors. */
#include "call.h"

#include <string.h>

int32_t random_type(rng *random, unsigned types) {
    int32_t type = PICK(random, WARP_F32, WARP_F32, WARP_F32, WARP_U8, WARP_U8, WARP_F16, WARP_I8,
                        WARP_U16, WARP_I16, WARP_I32, WARP_I64);
    while (!(types & TYPE_BIT(type)))
        type = type % WARP_I64 + 1;
    return type;
}

static bool has_range(const operand_spec *spec) { return spec->low != 0 || spec->high != 0; }

static void draw_range(rng *random, operand_spec *spec) {
    spec->high = spec->like ? ref_magnitude(spec->like) : 0;
    if (spec->high == 0)
        spec->high = PICK(random, 1, 1, 6, 255, 3000);
    spec->low = one_in(random, 3) ? 0 : -spec->high;
}

/* Spreads the range over about the whole type, so that some values saturate. */
static void draw_step(rng *random, const operand_spec *spec, int32_t type, float *scale,
                      float *zero_point) {
    bool is_wide = ref_is_float(type) || ref_type_size(type) > 2;
    double lowest = is_wide ? -500 : ref_lowest(type), highest = is_wide ? 500 : ref_highest(type);
    double width = spec->high > spec->low ? spec->high - spec->low : fabs(spec->high);
    double step = width / (highest - lowest) * random_real(random, 0.9, 1.3);
    *scale = (float)(one_in(random, 6) ? exp2(ceil(log2(step))) : step);
    double zero = (lowest + highest - (spec->low + spec->high) / *scale) / 2;
    zero += random_real(random, -3, 3);
    *zero_point = (float)(one_in(random, 3) ? zero : rint(zero));
}

static void draw_quantization(call *c, const operand_spec *spec, warp_tensor *tensor) {
    rng *random = &c->random;
    draw_step(random, spec, tensor->type, &tensor->scale, &tensor->zero_point);
    if (tensor->rank == 0 || !one_in(random, 5))
        return;
    int axis =
        one_in(random, 3) ? (int)random_int(random, 0, tensor->rank - 1) : spec->channel_axis;
    size_t bytes = (size_t)tensor->shape[axis] * sizeof(float);
    float *scales = call_alloc(c, bytes), *zero_points = call_alloc(c, bytes);
    rng bulk = random_fork(random);
    for (int64_t i = 0; i < tensor->shape[axis]; i++)
        draw_step(&bulk, spec, tensor->type, &scales[i], &zero_points[i]);
    tensor->quant_axis = axis;
    tensor->axis_scales = scales;
    tensor->axis_zero_points = one_in(random, 3) ? NULL : zero_points;
}

static bool copy_format(warp_tensor *tensor, const warp_tensor *model, const operand_spec *spec) {
    int axis = model->quant_axis;
    bool axis_fits = axis < tensor->rank && tensor->shape[axis] == model->shape[axis];
    if (!(spec->types & TYPE_BIT(model->type)) || (spec->plain && !ref_is_plain(model)) ||
        (model->axis_scales && !axis_fits))
        return false;
    tensor->type = model->type;
    tensor->scale = model->scale;
    tensor->zero_point = model->zero_point;
    tensor->quant_axis = axis;
    tensor->axis_scales = model->axis_scales;
    tensor->axis_zero_points = model->axis_zero_points;
    return true;
}

static void draw_format(call *c, const operand_spec *spec, warp_tensor *tensor) {
    rng *random = &c->random;
    if (spec->like && !one_in(random, 2) && copy_format(tensor, spec->like, spec))
        return;
    bool stays_f32 = spec->auxiliary && (spec->types & TYPE_BIT(WARP_F32)) && !one_in(random, 2);
    tensor->type = stays_f32 ? WARP_F32 : random_type(random, spec->types);
    bool is_narrow = !ref_is_float(tensor->type) && ref_type_size(tensor->type) <= 2;
    if (!spec->plain && (is_narrow ? !one_in(random, 5) : one_in(random, 10)))
        draw_quantization(c, spec, tensor);
}

static void draw_strides(call *c, const operand_spec *spec, warp_tensor *tensor, bool is_output) {
    rng *random = &c->random;
    const bool may_broadcast = !is_output && !spec->distinct;
    if (spec->auxiliary && !one_in(random, 2)) {
        arrange_dense(tensor);
    } else if (one_in(random, 4)) {
        arrange(random, tensor, random_layout(random), spec->channel_axis, may_broadcast);
    } else { /* The same choices again give the same block and padding as the other tensors'. */
        rng repeated = c->usual_arrangement;
        arrange(&repeated, tensor, c->usual_layout, spec->channel_axis, may_broadcast);
    }
}

static warp_tensor *draw_operand(call *c, operand_spec *spec, bool is_output) {
    if (!spec->types)
        spec->types = REAL_TYPES;
    if (!spec->channel_axis)
        spec->channel_axis = spec->rank - 1;
    if (!has_range(spec))
        draw_range(&c->random, spec);
    warp_tensor tensor = {.rank = spec->rank};
    memcpy(tensor.shape, spec->shape, sizeof tensor.shape);
    if (c->describe) {
        c->describe(c, spec, &tensor);
    } else {
        draw_format(c, spec, &tensor);
        draw_strides(c, spec, &tensor, is_output);
    }
    return call_add(c, tensor, is_output);
}

warp_tensor *draw_input(call *c, operand_spec spec) {
    bool any_range = !has_range(&spec);
    warp_tensor *tensor = draw_operand(c, &spec, false);
    if (any_range && ref_is_plain(tensor) && !ref_is_float(tensor->type)) {
        spec.low = fmax(ref_lowest(tensor->type), -1e6);
        spec.high = fmin(ref_highest(tensor->type), 1e6);
    }
    rng bulk = random_fork(&c->random);
    for (int64_t i = ref_count(tensor) - 1; i >= 0; i--)
        ref_store(tensor, i, random_real(&bulk, spec.low, spec.high));
    return tensor;
}

warp_tensor *draw_output(call *c, operand_spec spec) { return draw_operand(c, &spec, true); }

void sprinkle_non_finite(call *c, const warp_tensor *tensor, int odds) {
    static const double values[] = {INFINITY, -INFINITY, NAN};
    rng bulk = random_fork(&c->random);
    for (int64_t i = ref_count(tensor) - 1; i >= 0 && ref_is_float(tensor->type); i--)
        if (one_in(&bulk, odds))
            ref_set_stored(tensor, i, values[random_int(&bulk, 0, 2)]);
}
