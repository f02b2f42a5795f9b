/* The blend for smooth warps of many planes. Neighbouring points then read a few short runs of
 * pixels, and it is quicker to load each run whole and permute it than to load for each point.
 * That needs wide vectors: with four lanes there are as many runs as points. */
#include "simd/sample_parts.h"

#if VN >= 8
#include "core/bits.h"

enum { MOST_PLANES = 8, MOST_GROUPS = 512 / VN, MOST_WINDOWS = 400 };

/* A window is one vector of contiguous pixels. Each point has a tap in an even row and one in an
 * odd row, and likewise for slices. Taps of the same parities make a layer, so that the points that
 * read a row share its windows, whether it is their upper row or their lower. */
typedef struct cover {
    /* A byte for each layer: VN * the number of the point's window + its left pixel's lane. */
    vi lanes[MOST_GROUPS];
    uint16_t odd[MOST_GROUPS][2]; /* vm_bits of whether the first row is, and the first slice. */
    uint8_t counts[MOST_GROUPS][4];
    int32_t starts[MOST_WINDOWS + 4 * VN];
} cover;

/* Windows start in [0, last], and where they can, with (start + phase) & slack as 0. */
typedef struct window_rules {
    int32_t last, phase, slack;
} window_rules;

/* The planes that go together. Lines of f32 planes evict one another sooner. */
WP_INLINE int planes_together(int type) { return VN < 16 && type != WARP_F32 ? MOST_PLANES : 4; }

/* Short windows go further if the right pixels come from a load of their own, one pixel on. */
WP_INLINE bool loads_twice(int type) { return VN < 16 && type == WARP_F32; }

/* How many left pixels a window holds. */
WP_INLINE int window_reach(int type) { return loads_twice(type) ? VN : VN - 1; }

/* For two layers of a group. With more on average, a load for each point is quicker. Some cores
 * with only AVX2 permute slowly, so there it takes many planes to repay as many. */
WP_INLINE int worthwhile_windows(const wp_blend *blend) {
    if (VN == 16)
        return blend->channels >= 32 ? 14 : blend->channels >= 8 ? 8 : 6;
    return blend->channels >= 32 ? 5 : 3;
}

/* Rounding here can only cost windows: either order of a point's rows gives the same taps. */
WP_INLINE void find_odd(int layers, const wp_blend *blend, const float *group, vm odd[2]) {
    vf rest = vf_add(vf_from_int(vi_load(group)), vf_set(0.5f));
    WP_UNROLL
    for (int a = layers / 2 - 1; a >= 0; a--) {
        const float stride = (float)wp_max(blend->row_offsets[1 + a], 1);
        const vi index = vi_truncate(vf_mul(rest, vf_set(1 / stride)));
        odd[a] = vi_eq(vi_and(index, vi_set(1)), vi_set(1));
        rest = vf_fma(vf_from_int(index), vf_set(-stride), rest);
    }
}

/* Adds a window from `from` or just before it, and returns the points that it holds. */
WP_INLINE unsigned add_window(int type, const window_rules *rules, vi taps, int64_t from,
                              int number, int32_t *starts, vi *lanes) {
    starts[number] =
        (int32_t)wp_clamp(from - ((from + rules->phase) & rules->slack), 0, rules->last);
    const vi at = vi_shift_right(vi_sub(taps, vi_set(starts[number])), (int)wp_type_size(type) / 2);
    const vm held = vm_and(vi_gt(at, vi_set(-1)), vi_gt(vi_set(window_reach(type)), at));
    *lanes = vi_select(held, vi_add(at, vi_set(number * VN)), *lanes);
    return vm_bits(held);
}

/* One window from the first point and one up to the last are often enough. Returns how many: at
 * most VN, as a window holds the point that it is made for, whose right pixel is in the input. */
WP_INLINE int cover_layer(int type, const window_rules *rules, vi taps, int32_t *starts,
                          vi *lanes) {
    const unsigned all = (1U << VN) - 1;
    const int64_t size = wp_type_size(type);
    int32_t offsets[VN];
    vi_store(offsets, taps);
    unsigned held = add_window(type, rules, taps, offsets[0], 0, starts, lanes);
    if (VN < 16 && held == all)
        return 1;
    const int64_t back = (window_reach(type) - 1) * size - (rules->slack & -size);
    held |= add_window(type, rules, taps, offsets[VN - 1] - back, 1, starts, lanes);
    int count = 2;
    while (held != all)
        held |=
            add_window(type, rules, taps, offsets[wp_lowest_bit(~held)], count++, starts, lanes);
    return count;
}

/* Covers as many groups from `group` on as there is room for, and returns how many. If that takes
 * too many windows, 0. */
WP_INLINE int find_cover(int type, int stencil, const wp_blend *blend, const float *group,
                         int groups, cover *c) {
    const int size = (int)wp_type_size(type), layers = wp_stencil_rows(stencil);
    const int64_t room =
        blend->input_end - blend->input - (blend->channels - 1) * blend->channel_stride;
    /* A load of a cache line's length is quicker from the start or the middle of one. */
    const int half = WP_CACHE_LINE / 2;
    const bool aligns = VN * size == WP_CACHE_LINE && blend->channel_stride % half == 0;
    const window_rules rules = {
        (int32_t)wp_min(room - (int64_t)(window_reach(type) + 1) * size, INT32_MAX),
        (int32_t)((uintptr_t)blend->input % half), aligns ? half - 1 : 0};
    if (rules.last < 0)
        return 0;
    int g = 0;
    for (int windows = 0; g < wp_min(groups, MOST_GROUPS) && windows < MOST_WINDOWS; g++) {
        vm odd[2];
        find_odd(layers, blend, group, odd);
        WP_UNROLL
        for (int a = 0; a < layers / 2; a++)
            c->odd[g][a] = (uint16_t)vm_bits(odd[a]);
        vi all_lanes = vi_set(0);
        WP_UNROLL
        for (int layer = 0; layer < layers; layer++) {
            vi taps = vi_load(group), lanes = vi_set(0);
            WP_UNROLL
            for (int a = 0; a < layers / 2; a++) {
                const vi next = vi_add(taps, vi_set((int32_t)blend->row_offsets[1 + a]));
                taps =
                    layer >> a & 1 ? vi_select(odd[a], taps, next) : vi_select(odd[a], next, taps);
            }
            const int count = cover_layer(type, &rules, taps, c->starts + windows, &lanes);
            all_lanes = vi_or(all_lanes, vi_shift_left(lanes, 8 * layer));
            c->counts[g][layer] = (uint8_t)count;
            windows += count;
        }
        c->lanes[g] = all_lanes;
        if (windows > (g + 3) * layers / 2 * worthwhile_windows(blend))
            return 0;
        group += wp_tap_words(stencil) * VN;
    }
    return g;
}

WP_INLINE vf load_run(int type, const wp_blend *blend, const char *pixels) {
    vf run = centred(type, vf_load_as(type, pixels), vf_set(blend->centre));
    if (!loads_twice(type))
        __asm__("" : "+v"(run)); /* Or each permute would repeat the load. */
    return run;
}

WP_INLINE vm is_in_window(vi lanes, int number) {
    return vi_eq(vi_and(lanes, vi_set(0x100 - VN)), vi_set(number * VN));
}

#if VN == 16
/* A permute can take two windows, and merge for free, so each side needs just one product. */
WP_INLINE void merge_windows(int type, int together, const wp_blend *blend,
                             const char *const planes[MOST_PLANES], const int32_t *starts,
                             int count, vi left, const vf weights[2], vf sums[MOST_PLANES]) {
    const vi right = vi_add(left, vi_set(1));
    vf lefts[MOST_PLANES], rights[MOST_PLANES];
    WP_UNROLL
    for (int k = 0; k < together; k++) {
        const vf first = load_run(type, blend, planes[k] + starts[0]);
        const vf second = load_run(type, blend, planes[k] + starts[1]);
        lefts[k] = vf_permute_two(first, second, left);
        rights[k] = vf_permute_two(first, second, right);
    }
    for (int w = 2; w < count; w++) {
        const vm held = is_in_window(left, w);
        WP_UNROLL
        for (int k = 0; k < together; k++) {
            const vf run = load_run(type, blend, planes[k] + starts[w]);
            lefts[k] = vf_select(held, vf_permute(run, left), lefts[k]);
            rights[k] = vf_select(held, vf_permute(run, right), rights[k]);
        }
    }
    WP_UNROLL
    for (int k = 0; k < together; k++)
        sums[k] = vf_fma(rights[k], weights[1], vf_fma(lefts[k], weights[0], sums[k]));
}
#else
/* A point that is not in a window has the weight 0 on some of its pixels. So a NaN there spreads,
 * and the caller starts over. */
WP_INLINE void sum_windows(int type, int together, const wp_blend *blend,
                           const char *const planes[MOST_PLANES], const int32_t *starts, int count,
                           vi left, const vf weights[2], vf sums[MOST_PLANES]) {
    const vi right = vi_add(left, vi_set(1));
    int w = 0;
    do {
        const vm held = is_in_window(left, w);
        const vf masked[2] = {vm_and(held, weights[0]), vm_and(held, weights[1])};
        WP_UNROLL
        for (int k = 0; k < together; k++) {
            const char *pixels = planes[k] + starts[w];
            const vf run = load_run(type, blend, pixels);
            const vf rights = loads_twice(type)
                                  ? vf_permute(vf_load_as(type, pixels + wp_type_size(type)), left)
                                  : vf_permute(run, right);
            sums[k] = vf_fma(rights, masked[1], vf_fma(vf_permute(run, left), masked[0], sums[k]));
        }
    } while (++w < count);
}
#endif

/* Puts the weights of the rows in the order of the layers. */
WP_INLINE void sort_rows(int layers, const uint16_t odd[2], stencil_weights *weights) {
    WP_UNROLL
    for (int a = 0; a < layers / 2; a++) {
        const stencil_weights before = *weights;
        WP_UNROLL
        for (int r = 0; r < layers; r++)
            weights->rows[r] =
                vf_select(vm_from_bits(odd[a]), before.rows[r ^ 1 << a], before.rows[r]);
    }
}

WP_INLINE void prefetch_planes(int type, int together, const wp_blend *blend,
                               const char *const *planes, ptrdiff_t tap, const char *output) {
    WP_UNROLL
    for (ptrdiff_t k = 0; k < together; k++) {
        prefetch_output(type, blend, output + k * blend->output_pitch,
                        4 * (ptrdiff_t)WP_CACHE_LINE);
        wp_prefetch(planes[k], tap + blend->upcoming[0]);
    }
    if (!wp_outgrows_caches(blend->channels * blend->channel_stride))
        return;
    WP_UNROLL
    for (int k = 0; k < together; k++)
        wp_prefetch(planes[k], tap + blend->upcoming[1]);
}

/* Groups [first, end) of the planes that go with `plane`. */
WP_INLINE vf blend_cover(int type, int stencil, int together, const wp_blend *blend, const cover *c,
                         ptrdiff_t first, ptrdiff_t end, ptrdiff_t plane, vf watch) {
    const ptrdiff_t output_size = blend->output_is_f32 ? 4 : wp_type_size(type);
    const int layers = wp_stencil_rows(stencil);
    const char *planes[MOST_PLANES];
    WP_UNROLL
    for (int k = 0; k < together; k++)
        planes[k] = wp_settled(blend->input + (plane + k) * blend->channel_stride);
    const int32_t *starts = c->starts;
    for (ptrdiff_t group = first, g = 0; group < end; group++, g++) {
        const float *taps = blend->taps + group * wp_tap_words(stencil) * VN;
        stencil_weights weights;
        load_weights(stencil, taps, &weights);
        const vf bias = wp_is_float(type) ? vf_set(-0.0f)
                                          : blend_bias(stencil, blend, &weights,
                                                       sum_centre(type, false, blend->centre));
        sort_rows(layers, c->odd[g], &weights);
        vf sums[MOST_PLANES];
        WP_UNROLL
        for (int k = 0; k < together; k++)
            sums[k] = bias;
        WP_UNROLL
        for (int layer = 0; layer < layers; layer++) {
            const vf row = vf_mul(weights.rows[layer], vf_set(wp_is_float(type) ? 1 : blend->gain));
            const vf products[2] = {vf_mul(row, weights.columns[0]),
                                    vf_mul(row, weights.columns[1])};
#if VN == 16
            merge_windows(type, together, blend, planes, starts, c->counts[g][layer],
                          vi_shift_right(c->lanes[g], 8 * layer), products, sums);
#else
            sum_windows(type, together, blend, planes, starts, c->counts[g][layer],
                        vi_shift_right(c->lanes[g], 8 * layer), products, sums);
#endif
            starts += c->counts[g][layer];
        }
        char *output = blend->output + plane * blend->output_pitch +
                       wp_min(group * VN, last_group_start(blend->points)) * output_size;
        WP_UNROLL
        for (ptrdiff_t k = 0; k < together; k++)
            store_blended(type, blend, 1, output + k * blend->output_pitch, sums + k);
        if (type == WARP_F32 || is_time_to_prefetch(group * VN))
            prefetch_planes(type, together, blend, planes, wp_load_32(taps + VN / 2), output);
        if (wp_is_float(type))
            watch = watch_for_nan(together, sums, watch);
    }
    return watch;
}

/* The last planes step back over those before them. */
WP_INLINE vf blend_planes(int type, int stencil, int together, const wp_blend *blend,
                          const cover *c, ptrdiff_t first, ptrdiff_t end, vf watch) {
    for (ptrdiff_t plane = 0; plane < blend->channels; plane += together)
        watch = blend_cover(type, stencil, together, blend, c, first, end,
                            (ptrdiff_t)wp_min(plane, blend->channels - together), watch);
    return watch;
}

/* Planes and slices that are whole pages apart share their sets in L1, which has room for the three
 * slices of only two planes. Only the widest windows are quick enough for that to count. */
WP_INLINE bool goes_in_twos(int type, int stencil, const wp_blend *blend) {
    return VN == 16 && type == WARP_F32 && stencil == WP_TRILINEAR &&
           (blend->channel_stride | blend->row_offsets[2]) % 4096 == 0;
}

WP_INLINE bool across_windows(int type, int stencil, const wp_blend *shared) {
    const wp_blend blend = *shared; /* A copy, which stores cannot alias, stays in registers. */
    const int groups = (blend.points + VN - 1) / VN;
    vf watch = vf_set(0);
    for (int first = 0, count; first < groups; first += count) {
        cover c;
        count = find_cover(type, stencil, &blend, blend.taps + first * wp_tap_words(stencil) * VN,
                           groups - first, &c);
        if (count == 0)
            return false;
        watch = goes_in_twos(type, stencil, &blend)
                    ? blend_planes(type, stencil, 2, &blend, &c, first, first + count, watch)
                    : blend_planes(type, stencil, planes_together(type), &blend, &c, first,
                                   first + count, watch);
    }
    return !vf_any_nan(watch);
}

#define DEFINE(type, suffix)                                                                       \
    DEFINE_BLEND(across_windows, type, suffix, BILINEAR)                                           \
    DEFINE_BLEND(across_windows, type, suffix, TRILINEAR)
WP_EACH_REAL_TYPE(DEFINE)

bool WP_FOR_ISA(wp_try_windows)(int type, int stencil, const wp_blend *blend) {
#define LIST(type, suffix)                                                                         \
    [type] = {across_windows_##suffix##_BILINEAR, across_windows_##suffix##_TRILINEAR},
    static bool (*const kernels[][2])(const wp_blend *) = {WP_EACH_REAL_TYPE(LIST)};
    const bool forwards =
        blend->channel_stride > 0 && blend->row_offsets[1] >= 0 && blend->row_offsets[2] >= 0;
    /* Fewer do not repay finding the windows. */
    const int least_planes = VN == 16 && stencil == WP_BILINEAR ? 4 : MOST_PLANES;
    return blend->channels >= least_planes && forwards &&
           kernels[type][stencil == WP_TRILINEAR](blend);
}
#else
bool WP_FOR_ISA(wp_try_windows)(int type, int stencil, const wp_blend *blend) {
    (void)type, (void)stencil, (void)blend;
    return false;
}
#endif
