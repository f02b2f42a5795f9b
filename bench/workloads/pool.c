/* max_pool and max_unpool, by default with PyTorch's i64 indices. */
#include "operation.h"

#include <stdlib.h>

enum { WINDOW_INDICES = 2, NO_INDICES };

static extent plan_input(job *self) {
    extent shape = setting_extent(self->settings, "shape", 3, 5);
    add_tensor(&self->inputs, input_format(self), shape);
    for (int axis = 0; axis < shape.rank - 2; axis++)
        self->options.pool.kernel[axis] = (int32_t)setting_number(self->settings, "kernel", 1);
    return shape;
}

static void add_indices(job *self, tensor_list *list, format values, extent shape) {
    static const warp_type types[] = {WARP_I64, WARP_I32, WARP_U8};
    const int choice = setting_choice(self->settings, "indices");
    if (choice == NO_INDICES && list == &self->inputs)
        fail("max_unpool needs indices");
    if (choice == NO_INDICES)
        return;
    self->options.pool.index_kind = choice == WINDOW_INDICES ? WARP_INDEX_WINDOW : WARP_INDEX_PLANE;
    values.type = types[choice];
    values.range = 0;
    add_tensor(list, values, shape);
}

static void plan_max_pool(job *self) {
    warp_pool_options *options = &self->options.pool;
    extent shape = plan_input(self);
    for (int axis = 0; axis < shape.rank - 2; axis++) {
        if (setting_given(self->settings, "stride"))
            options->stride[axis] = (int32_t)setting_number(self->settings, "stride", 1);
        options->pad_begin[axis] = (int32_t)setting_number(self->settings, "pad", 0);
        options->pad_end[axis] = options->pad_begin[axis];
    }
    require(warp_max_pool_shape(self->inputs.tensors, options, shape.sizes));
    add_tensor(&self->outputs, output_format(self), shape);
    add_indices(self, &self->outputs, output_format(self), shape);
}

static warp_status run_max_pool(job *self, warp_context *context) {
    return warp_max_pool(context, self->inputs.tensors, self->outputs.tensors, job_output(self, 1),
                         &self->options.pool);
}

const operation max_pool_operation = {plan_max_pool, fill_first_input, run_max_pool};

static void plan_max_unpool(job *self) {
    extent shape = plan_input(self);
    add_indices(self, &self->inputs, input_format(self), shape);
    require(warp_max_unpool_shape(self->inputs.tensors, &self->options.pool, shape.sizes));
    add_tensor(&self->outputs, output_format(self), shape);
}

/* Each index is a random place in its own window, as pooling noise would give. */
static void fill_max_unpool(job *self) {
    const warp_tensor *indices = &self->inputs.tensors[1];
    int64_t count = tensor_elements(indices), kernel = self->options.pool.kernel[0];
    int64_t *values = allocate((size_t)count * sizeof *values);
    const int in_window = self->options.pool.index_kind == WARP_INDEX_WINDOW;
    int64_t position[WARP_MAX_RANK] = {0};
    for (int64_t i = 0; i < count; i++) {
        values[i] = 0;
        for (int axis = 2; axis < indices->rank; axis++)
            values[i] =
                (in_window ? values[i] : values[i] * indices->shape[axis] + position[axis]) *
                    kernel +
                (int32_t)random_uniform(self, 0, (float)kernel);
        for (int axis = indices->rank - 1; axis >= 2 && ++position[axis] == indices->shape[axis];)
            position[axis--] = 0;
    }
    warp_tensor dense = warp_tensor_dense(values, WARP_I64, indices->rank, indices->shape);
    require(warp_convert(NULL, &dense, indices));
    free(values);
    fill_first_input(self);
}

static warp_status run_max_unpool(job *self, warp_context *context) {
    const warp_tensor *in = self->inputs.tensors;
    return warp_max_unpool(context, &in[0], &in[1], self->outputs.tensors, &self->options.pool);
}

const operation max_unpool_operation = {plan_max_unpool, fill_max_unpool, run_max_unpool};
