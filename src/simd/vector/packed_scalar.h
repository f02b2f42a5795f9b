/* Packed vectors of one lane, zero-extended. This is also the specification of the other ISAs'. */
#ifndef WP_VECTOR_PACKED_SCALAR_H
#define WP_VECTOR_PACKED_SCALAR_H

/* These touch only `width` bytes. The rest load as 0. */
WP_INLINE vi vp_load(ptrdiff_t width, const char *address) { return wp_load_bytes(width, address); }
WP_INLINE void vp_store(ptrdiff_t width, char *address, vi a) { wp_store_bytes(width, address, a); }

/* 2 * width bytes of interleaved pairs, as a vector for each member. */
WP_INLINE void vp_load_unzipped(ptrdiff_t size, ptrdiff_t width, const char *address, vi pair[2]) {
    pair[0] = vp_load(width, address);
    pair[1] = vp_load(width, address + size);
}

WP_INLINE void vp_store_zipped(ptrdiff_t size, ptrdiff_t width, char *address, vi even, vi odd) {
    vp_store(width, address, even);
    vp_store(width, address + size, odd);
}

/* Between `width` bytes of 32-bit lanes and as many unsigned numbers of `size` bytes, which fit. */
WP_INLINE vi vp_load_widened(ptrdiff_t size, ptrdiff_t width, const char *address) {
    return vp_load(width / 4 * size, address);
}

WP_INLINE void vp_store_narrowed(ptrdiff_t size, ptrdiff_t width, char *address, vi a) {
    vp_store(width / 4 * size, address, a);
}

WP_INLINE vi vp_set(ptrdiff_t size, int32_t a) { return size >= 4 ? a : a & ((1 << 8 * size) - 1); }
WP_INLINE vi vp_add(ptrdiff_t size, vi a, vi b) { return vp_set(size, vi_add(a, b)); }

/* For the integer types. */
WP_INLINE vi vp_if_greater(int type, vi a, vi b, vi yes, vi no) {
    const int32_t sign = (int32_t)-wp_type_min(type);
    return (a ^ sign) > (b ^ sign) ? yes : no;
}

WP_INLINE vi vp_if_equal(ptrdiff_t size, vi a, vi b, vi yes, vi no) {
    (void)size;
    return a == b ? yes : no;
}

/* Some NaN if either is NaN. Of two zeros, either. */
WP_INLINE vi vp_max(int type, vi a, vi b) {
    if (type != WARP_F32)
        return vp_if_greater(type, a, b, a, b);
    const float x = vf_from_bits(a), y = vf_from_bits(b);
    return vi_from_bits(WP_RARELY(isnan(x)) ? x : vf_max(x, y));
}

#endif
