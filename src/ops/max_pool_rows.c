/* Pools one output row of a tile at a time. */
#include "core/element.h"
#include "ops/max_pool.h"

/* The part of an output row that is being made. */
typedef struct piece {
    const wp_pool_job *job;
    char *scratch;
    int64_t at[POOL_RANK];
    ptrdiff_t width, channels;
    ptrdiff_t pitch;        /* The bytes from pixel to pixel in scratch. */
    int64_t first_x, span;  /* The input columns that it needs. */
    const char *input;      /* Their start in the plane's first row, if read in place. */
    char *output, *indices; /* The piece's start in row 0, where that is known by strides. */
    wp_stream *streams;     /* One for each of those two. */
} piece;

/* Where a fold leaves its results. */
typedef struct target {
    char *values, *codes;
    ptrdiff_t value_pitch, code_pitch;
} target;

static wp_window window_of(const piece *p, const wp_view *view, int64_t z, int64_t y, int64_t x,
                           int64_t width) {
    const int64_t row = (p->at[POOL_N] * view->shape[POOL_D] + z) * view->shape[POOL_H] + y;
    return p->job->by_channel ? (wp_window){row, x, width, p->at[POOL_C], p->channels}
                              : (wp_window){row, p->at[POOL_C], 1, x, width};
}

static wp_window output_window(const piece *p) {
    return window_of(p, &p->job->output, p->at[POOL_D], p->at[POOL_H], p->at[POOL_W], p->width);
}

/* Folds `count` pixels from pixel `first` of the piece on. Those of a planar row become lanes if
 * their taps are contiguous. */
WP_INLINE void fold_pixels(const piece *p, wp_pool_fold *fold, const target *to, ptrdiff_t first,
                           ptrdiff_t count) {
    const wp_pool_job *job = p->job;
    const bool as_lanes =
        !job->by_channel && (fold->in_pairs || fold->tap_pitch == wp_type_size(job->type));
    fold->type = job->type;
    fold->pixels = as_lanes ? 1 : count;
    fold->lanes = as_lanes ? count : p->channels;
    fold->values = to->values + first * to->value_pitch;
    fold->codes = to->codes ? to->codes + first * to->code_pitch : NULL;
    fold->value_pitch = to->value_pitch;
    fold->code_pitch = to->code_pitch;
    job->kernels->fold(fold);
}

/* Pools input rows that start at column p->first_x, with `pitch` bytes between their pixels. Each
 * border pixel has taps of its own, so padding is never read. */
static void pool_rows(const piece *p, const wp_pool_tap *rows, ptrdiff_t row_count, ptrdiff_t pitch,
                      const target *to) {
    const wp_pool_job *job = p->job;
    const wp_pool_axis *axis = &job->geometry.axes[POOL_W];
    wp_pool_tap *taps = (wp_pool_tap *)(p->scratch + job->layout.taps);
    for (ptrdiff_t done = 0, count; done < p->width; done += count) {
        const int64_t x = p->at[POOL_W] + done;
        const bool inside = x >= job->interior_begin && x < job->interior_end;
        count = inside ? (ptrdiff_t)wp_min(job->interior_end - x, p->width - done) : 1;
        const wp_tap_range range = wp_pool_taps(axis, job->input.shape[POOL_W], x);
        const int64_t origin = wp_pool_origin(axis, x) - p->first_x;
        const bool in_pairs = count > 1 && !job->by_channel && axis->stride == 2 &&
                              axis->dilation == 1 && axis->kernel > 1;
        wp_pool_tap *tap = taps;
        for (const wp_pool_tap *row = rows; row < rows + row_count; row++) {
            for (int64_t i = range.first; i < range.end; i += 1 + in_pairs) {
                /* An odd kernel's last pair overlaps the one before, which changes nothing. */
                const int64_t k = wp_min(i, range.end - 1 - in_pairs);
                *tap++ = (wp_pool_tap){
                    row->values + (origin + k * axis->dilation) * pitch, NULL,
                    (int32_t)((uint32_t)row->code + (uint32_t)k * job->code_steps[POOL_W])};
            }
        }
        wp_pool_fold fold = {.taps = taps,
                             .tap_count = tap - taps,
                             .tap_pitch = count > 1 ? (ptrdiff_t)axis->stride * pitch : 0,
                             .in_pairs = in_pairs,
                             .pair_code = (int32_t)job->code_steps[POOL_W]};
        fold_pixels(p, &fold, to, done, count);
    }
}

static const char *input_row(const piece *p, int64_t z, int64_t y) {
    return p->input + z * p->job->input.strides[POOL_D] + y * p->job->input.strides[POOL_H];
}

/* An input row pooled along its length, from the ring if it is still there. */
static wp_pool_tap pooled_row(const piece *p, int64_t slice, int64_t z, int64_t y) {
    const wp_pool_job *job = p->job;
    const int64_t slot = slice * job->ring_height + y % job->ring_height;
    char *values = p->scratch + job->layout.ring + 2 * slot * job->slot_bytes;
    const target to = {values, job->has_indices ? values + job->slot_bytes : NULL, p->pitch,
                       p->pitch};
    int64_t *held = (int64_t *)(p->scratch + job->layout.ring_rows) + slot;
    if (*held != y && job->reads_in_place) {
        pool_rows(p, &(wp_pool_tap){.values = input_row(p, z, y)}, 1, job->input.strides[POOL_W],
                  &to);
    } else if (*held != y) {
        char *staged = p->scratch + job->layout.staged;
        const wp_window window = window_of(p, &job->input, z, y, p->first_x, p->span);
        wp_matrix_read(&job->from, &window, (float *)staged, (ptrdiff_t)window.columns);
        pool_rows(p, &(wp_pool_tap){.values = staged}, 1, p->pitch, &to);
    }
    *held = y;
    return (wp_pool_tap){to.values, to.codes, 0};
}

static void pool_windows(const piece *p, const target *to) {
    const wp_pool_job *job = p->job;
    const wp_pool_axis *depth = &job->geometry.axes[POOL_D], *height = &job->geometry.axes[POOL_H];
    const wp_tap_range slices = wp_pool_taps(depth, job->input.shape[POOL_D], p->at[POOL_D]);
    const wp_tap_range lines = wp_pool_taps(height, job->input.shape[POOL_H], p->at[POOL_H]);
    wp_pool_tap *rows = (wp_pool_tap *)(p->scratch + job->layout.rows), *row = rows;
    for (int64_t i = slices.first; i < slices.end; i++) {
        const int64_t z = wp_pool_origin(depth, p->at[POOL_D]) + i * depth->dilation;
        for (int64_t j = lines.first; j < lines.end; j++, row++) {
            const int64_t y = wp_pool_origin(height, p->at[POOL_H]) + j * height->dilation;
            *row = job->separable ? pooled_row(p, i - slices.first, z, y)
                                  : (wp_pool_tap){.values = input_row(p, z, y)};
            row->code = (int32_t)((uint32_t)i * job->code_steps[POOL_D] +
                                  (uint32_t)j * job->code_steps[POOL_H]);
        }
    }
    if (job->separable) {
        wp_pool_fold fold = {.taps = rows, .tap_count = row - rows, .tap_pitch = p->pitch};
        fold_pixels(p, &fold, to, 0, p->width);
    } else {
        pool_rows(p, rows, row - rows, job->input.strides[POOL_W], to);
    }
}

static void write_values(const piece *p, char *values) {
    const wp_pool_job *job = p->job;
    const wp_window window = output_window(p);
    float *reals = (float *)values;
    if (job->type != WARP_F32 || !wp_view_is_plain(&job->encoding)) {
        const wp_panel stored = wp_pool_tile(&job->encoding, job->by_channel, p->at[POOL_N],
                                             p->at[POOL_C], &window, job->type, values);
        reals = (float *)(p->scratch + job->layout.reals);
        job->from.kernels->load(&stored, reals, stored.columns);
    }
    wp_matrix_write(&job->to, &window, reals, (ptrdiff_t)window.columns);
}

/* The index of a tap of the window at `at`. The sum wraps for a tap in the padding. */
static uint64_t index_of(const wp_pool_job *job, const int64_t *at, int64_t tap) {
    uint64_t index =
        (uint64_t)(at[POOL_N] * job->index_steps[POOL_N] + at[POOL_C] * job->index_steps[POOL_C]);
    for (int axis = POOL_W; axis >= POOL_D; axis--) {
        const wp_pool_axis *window = &job->geometry.axes[axis];
        int64_t position = wp_pool_origin(window, at[axis]);
        if (tap) {
            position += tap % window->kernel * window->dilation;
            tap /= window->kernel;
        }
        index += (uint64_t)position * (uint64_t)job->index_steps[axis];
    }
    return index;
}

static void write_wide_indices(const piece *p, const char *codes) {
    const wp_pool_job *job = p->job;
    const ptrdiff_t size = wp_type_size(job->type);
    const int code_type = size == 1 ? WARP_U8 : (size == 2 ? WARP_U16 : WARP_I32);
    for (ptrdiff_t i = 0; i < p->width * p->channels; i++) {
        const int64_t at[] = {p->at[POOL_N], p->at[POOL_D], p->at[POOL_H],
                              p->at[POOL_W] + i / p->channels, p->at[POOL_C] + i % p->channels};
        const uint64_t index = index_of(job, at, wp_load_integer(code_type, codes + i * size));
        wp_store_integer(WARP_I64, wp_view_address(&job->indices, at), (int64_t)index);
    }
}

/* For indices that are not laid out as the lanes are. */
static void spread_indices(const piece *p, const int32_t *tile) {
    const wp_window window = output_window(p);
    for (int64_t row = 0; row < window.rows; row++) {
        for (int64_t done = 0; done < window.columns;) {
            const wp_window rest = {window.matrix, window.row + row, 1, window.column + done,
                                    window.columns - done};
            const wp_panel run = wp_matrix_panel(&p->job->where, &rest);
            for (ptrdiff_t i = 0; i < run.columns; i++)
                wp_store_integer(run.type, run.data + i * run.column_stride, *tile++);
            done += run.columns;
        }
    }
}

/* For runs that are a planar piece's rows, or else its pixels. */
static wp_index_steps index_steps_of(const piece *p) {
    const wp_pool_job *job = p->job;
    const wp_pool_axis *axes = job->geometry.axes;
    const uint32_t first = (uint32_t)index_of(job, p->at, 0);
    const uint32_t row = (uint32_t)job->index_steps[POOL_H] * (uint32_t)axes[POOL_H].stride;
    const uint32_t pixel = (uint32_t)job->index_steps[POOL_W] * (uint32_t)axes[POOL_W].stride;
    return job->by_channel ? (wp_index_steps){first, pixel, (uint32_t)job->index_steps[POOL_C]}
                           : (wp_index_steps){first, row, pixel};
}

static void write_indices(const piece *p, const char *codes) {
    const wp_pool_job *job = p->job;
    wp_pool_numbering n = job->numbering;
    n.pixels = job->by_channel ? p->width : 1;
    n.lanes = job->by_channel ? p->channels : p->width;
    n.codes = codes;
    n.code_pitch = p->pitch;
    n.steps = index_steps_of(p);
    n.indices = p->indices ? p->indices + p->at[POOL_H] * job->indices.strides[POOL_H]
                           : p->scratch + job->layout.indices;
    n.index_size = wp_type_size(p->indices ? job->indices.type : WARP_I32);
    n.index_pitch = p->indices ? job->indices.strides[POOL_W] : n.lanes * n.index_size;
    job->kernels->number(&n);
    if (!p->indices)
        spread_indices(p, (const int32_t *)n.indices);
}

static void pool_piece(const piece *p) {
    const wp_pool_job *job = p->job;
    target to = {p->scratch + job->layout.values,
                 job->has_indices ? p->scratch + job->layout.codes : NULL, p->pitch, p->pitch};
    if (job->writes_in_place) {
        to.values = p->output + p->at[POOL_H] * job->output.strides[POOL_H];
        to.value_pitch = job->output.strides[POOL_W];
    }
    if (job->codes_in_place) {
        to.codes = p->indices + p->at[POOL_H] * job->indices.strides[POOL_H];
        to.code_pitch = job->indices.strides[POOL_W];
    }
    pool_windows(p, &to);
    if (!job->writes_in_place)
        write_values(p, to.values);
    if (!to.codes || job->codes_in_place)
        return;
    if (job->has_wide_indices)
        write_wide_indices(p, to.codes);
    else
        write_indices(p, to.codes);
}

/* Where to write some runs that belong at `output`. */
static char *place_runs(wp_stream *stream, char *output, const wp_pool_halving *h, ptrdiff_t size,
                        ptrdiff_t pitch) {
    return h->runs > 1 && pitch != h->lanes * size
               ? output
               : wp_stream_piece(stream, output, h->runs * h->lanes * size);
}

/* Halves in parts that suit the streams. */
static void halve_in_parts(const piece *p, const wp_pool_halving *whole, int64_t parts) {
    const wp_pool_job *job = p->job;
    const ptrdiff_t size = wp_type_size(job->type);
    for (ptrdiff_t part = 1, x = 0, end; part <= parts; part++, x = end) {
        end = part == parts ? p->width : (ptrdiff_t)(p->width * part / parts);
        wp_pool_halving h = *whole;
        *(job->by_channel ? &h.runs : &h.lanes) = end - x;
        h.input += 2 * x * job->input.strides[POOL_W];
        h.ahead += h.in_order ? 2 * x * size : 0;
        h.steps.first += (uint32_t)x * (job->by_channel ? h.steps.run : h.steps.lane);
        h.values = place_runs(&p->streams[0], h.values + x * job->output.strides[POOL_W], &h, size,
                              h.value_pitch);
        if (job->has_indices)
            h.indices = place_runs(&p->streams[1], h.indices + x * job->indices.strides[POOL_W], &h,
                                   h.index_size, h.index_pitch);
        job->kernels->halve(&h);
    }
}

static bool kernel_can_stream(const wp_pool_halving *h) {
    return h->type == WARP_F32 && h->index_size != 1 &&
           wp_can_stream_in_order(h->values, 4 * h->lanes, h->value_pitch) &&
           wp_can_stream_in_order(h->indices, h->index_size * h->lanes, h->index_pitch);
}

/* Does some of the rows before `end`, and returns how many. */
static int64_t halve_rows(const piece *p, int64_t end) {
    enum { MOST_OUTPUTS = 2048, PREFETCH_BYTES = 2048 };
    const wp_pool_job *job = p->job;
    const int run_axis = job->by_channel ? POOL_W : POOL_H;
    const int64_t y = p->at[POOL_H];
    const ptrdiff_t size = wp_type_size(job->type), below = job->input.strides[POOL_H];
    const ptrdiff_t pitch = job->output.shape[run_axis] > 1 ? 2 * job->input.strides[run_axis] : 0;
    wp_pool_halving halving = {
        .type = job->type,
        .runs = (ptrdiff_t)(job->by_channel ? p->width : end - y),
        .lanes = job->by_channel ? p->channels : p->width,
        .input = input_row(p, wp_pool_origin(&job->geometry.axes[POOL_D], p->at[POOL_D]), 2 * y),
        .values = p->output + y * job->output.strides[POOL_H],
        .indices = job->has_indices ? p->indices + y * job->indices.strides[POOL_H] : NULL,
        .input_pitch = pitch,
        .value_pitch = job->output.strides[run_axis],
        .index_pitch = job->indices.strides[run_axis],
        .index_size = job->has_indices ? wp_type_size(job->indices.type) : 0,
        .right = job->by_channel ? job->input.strides[POOL_W] : 0,
        .below = below,
        .in_order = !job->by_channel && below > 0 && below <= 2 * p->width * size + WP_CACHE_LINE,
        .right_code = (int32_t)job->code_steps[POOL_W],
        .below_code = (int32_t)job->code_steps[POOL_H],
        .steps = index_steps_of(p)};
    halving.streams = job->streams && kernel_can_stream(&halving);
    /* Streaming keeps memory busier, and so lines take longer to come. */
    const int64_t ahead = halving.streams && halving.in_order ? 2 * PREFETCH_BYTES : PREFETCH_BYTES;
    halving.ahead = pitch > 0 ? (ptrdiff_t)wp_round_up(ahead, pitch) : 0;
    const bool buffered = job->streams && !halving.streams;
    const int64_t outputs = buffered ? WP_STREAM_BEST_PIECE / (4 * size) : MOST_OUTPUTS;
    /* Memory idles between calls. But a kernel goes back for the ends of ragged rows, which should
     * still be in the cache. */
    if (!job->by_channel && (buffered || p->width * size % WP_CACHE_LINE))
        halving.runs = (ptrdiff_t)wp_clamp(outputs / p->width, 1, end - y);
    if (buffered)
        halve_in_parts(p, &halving, wp_min(wp_ceil_div(p->width * p->channels, outputs), p->width));
    else
        job->kernels->halve(&halving);
    return job->by_channel ? 1 : halving.runs;
}

/* Returns the address of `at`, and ends the piece's channels where the view's block does. */
static char *enter_view(piece *p, const wp_view *view, const int64_t *at) {
    p->channels = (ptrdiff_t)wp_min(p->channels, wp_view_run(view, POOL_C, at[POOL_C]));
    return wp_view_address(view, at);
}

/* The strip's rows, for as many of the piece's channels as lie together. */
static void pool_column(piece *p, const wp_strip *strip, ptrdiff_t group_channels) {
    const wp_pool_job *job = p->job;
    const int64_t end = strip->band + strip->bands;
    const wp_pool_axis *axis = &job->geometry.axes[POOL_W];
    const int64_t end_x = wp_pool_origin(axis, p->at[POOL_W] + p->width - 1) + axis->extent;
    p->first_x = wp_max(wp_pool_origin(axis, p->at[POOL_W]), 0);
    p->span = wp_min(end_x, job->input.shape[POOL_W]) - p->first_x;
    p->at[POOL_H] = 0;
    if (job->reads_in_place)
        p->input = enter_view(p, &job->input,
                              (const int64_t[]){p->at[POOL_N], 0, 0, p->first_x, p->at[POOL_C]});
    if (job->writes_in_place)
        p->output = enter_view(p, &job->output, p->at);
    if (job->has_indices && wp_pool_is_direct(&job->indices, job->by_channel ? POOL_C : POOL_W))
        p->indices = enter_view(p, &job->indices, p->at);
    p->pitch = p->channels * wp_type_size(job->type);
    if (!strip->resumes || p->channels < group_channels)
        memset(p->scratch + job->layout.ring_rows, -1, (size_t)job->ring_slots * sizeof(int64_t));
    p->at[POOL_H] = strip->band;
    const ptrdiff_t lanes = job->by_channel ? p->channels : p->width;
    while (job->halves && lanes >= wp_halving_lanes(job->type) && p->at[POOL_H] < end)
        p->at[POOL_H] += halve_rows(p, end);
    for (; p->at[POOL_H] < end; p->at[POOL_H]++)
        pool_piece(p);
}

void wp_pool_bands(void *argument, int64_t begin, int64_t end, int32_t worker) {
    const wp_pool_job *job = argument;
    const int64_t *shape = job->output.shape;
    wp_stream streams[2];
    wp_streams_start(streams, 2, job->from.kernels);
    piece p = {.job = job, .scratch = wp_worker_scratch(&job->strips, worker), .streams = streams};
    wp_strip strip;
    for (int64_t unit = begin; unit < end; unit += strip.bands) {
        strip = wp_take_strip(&job->strips, worker, unit, end);
        const int64_t group = strip.layer / shape[POOL_D];
        const int64_t channel = group % job->groups * job->group_channels;
        const int64_t end_channel = wp_min(channel + job->group_channels, shape[POOL_C]);
        p.at[POOL_N] = group / job->groups;
        p.at[POOL_D] = strip.layer % shape[POOL_D];
        p.at[POOL_W] = strip.tile * job->tile_width;
        p.width = (ptrdiff_t)wp_min(job->tile_width, shape[POOL_W] - p.at[POOL_W]);
        for (p.at[POOL_C] = channel; p.at[POOL_C] < end_channel; p.at[POOL_C] += p.channels) {
            p.channels = (ptrdiff_t)(end_channel - p.at[POOL_C]);
            pool_column(&p, &strip, (ptrdiff_t)(end_channel - channel));
        }
    }
    if (job->streams)
        wp_streams_finish(streams, 2);
}
