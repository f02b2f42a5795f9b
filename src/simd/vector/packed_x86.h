#ifndef WP_VECTOR_PACKED_X86_H
#define WP_VECTOR_PACKED_X86_H

#if VN == 4
#define X86_FROM_QUAD(a) (a)
#define X86_FIRST_QUAD(a) (a)
#elif VN == 8
#define X86_FROM_QUAD _mm256_zextsi128_si256
#define X86_FIRST_QUAD _mm256_castsi256_si128
#else
#define X86_FROM_QUAD _mm512_zextsi128_si512
#define X86_FIRST_QUAD _mm512_castsi512_si128
#endif

WP_INLINE vi vp_blend(vi mask, vi yes, vi no) {
#if VN == 16
    return _mm512_ternarylogic_epi32(mask, yes, no, 0xca);
#else
    return MM(blendv_epi8)(no, yes, mask);
#endif
}

WP_INLINE __m128i x86_load_up_to_quad(ptrdiff_t bytes, const void *address) {
    if (bytes == QUAD)
        return _mm_loadu_si128(address);
    return bytes == 8 ? _mm_loadl_epi64(address) : _mm_cvtsi32_si128(wp_load_bytes(bytes, address));
}

WP_INLINE void x86_store_up_to_quad(ptrdiff_t bytes, void *address, __m128i a) {
    if (bytes == QUAD)
        _mm_storeu_si128(address, a);
    else if (bytes == 8)
        _mm_storel_epi64(address, a);
    else
        wp_store_bytes(bytes, address, _mm_cvtsi128_si32(a));
}

WP_INLINE vi vp_load(ptrdiff_t width, const char *address) {
    return width > QUAD ? vi_load(address) : X86_FROM_QUAD(x86_load_up_to_quad(width, address));
}

WP_INLINE void vp_store(ptrdiff_t width, char *address, vi a) {
    if (width > QUAD)
        vi_store(address, a);
    else
        x86_store_up_to_quad(width, address, X86_FIRST_QUAD(a));
}

/* Swaps the odd lanes of pair[0] with the even ones of pair[1]. One such step for each halving of
 * the size turns an unzip of 32-bit lanes into one of narrower lanes. */
WP_INLINE void x86_swap_lanes(ptrdiff_t size, vi pair[2]) {
    const int bits = 8 * (int)size;
    const vi even = vi_set(size == 1 ? 0x00ff00ff : 0xffff);
    const vi change = vi_and(vi_xor(vi_shift_right(pair[0], bits), pair[1]), even);
    pair[0] = vi_xor(pair[0], vi_shift_left(change, bits));
    pair[1] = vi_xor(pair[1], change);
}

WP_INLINE void vp_load_unzipped(ptrdiff_t size, ptrdiff_t width, const char *address, vi pair[2]) {
    const bool in_one = width > size && width < QUAD;
    pair[0] = vp_load(in_one ? 2 * width : width, address);
    pair[1] = in_one ? pair[0] : vp_load(width, address + width);
    if (width == size)
        return;
    vf words[2];
    if (width <= QUAD)
        vf_unzip((const vf[]){(vf)pair[0], (vf)pair[1]}, words);
    else
        x86_load_unzipped((const void *)address, words);
    pair[0] = (vi)words[0];
    pair[1] = (vi)words[1];
    if (size <= 2)
        x86_swap_lanes(2, pair);
    if (size == 1)
        x86_swap_lanes(1, pair);
}

#define X86_ZIP_QUADS(half, size, a, b)                                                            \
    ((size) == 1   ? MM(unpack##half##_epi8)(a, b)                                                 \
     : (size) == 2 ? MM(unpack##half##_epi16)(a, b)                                                \
                   : MM(unpack##half##_epi32)(a, b))

/* Puts the two halves of a vector in the low and the high 64 bits of its quads. */
WP_INLINE vi x86_deal_halves(vi a) {
#if VN == 16
    return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7), a);
#elif VN == 8
    return _mm256_permute4x64_epi64(a, _MM_SHUFFLE(3, 1, 2, 0));
#else
    return a;
#endif
}

/* What vp_store_zipped stores, for kernels that stream it. */
WP_INLINE void vp_zip(ptrdiff_t size, ptrdiff_t width, vi even, vi odd, vi zipped[2]) {
    const vi a = width > QUAD ? x86_deal_halves(even) : even;
    const vi b = width > QUAD ? x86_deal_halves(odd) : odd;
    zipped[0] = width == size ? a : X86_ZIP_QUADS(lo, size, a, b);
    zipped[1] = width == size ? b : X86_ZIP_QUADS(hi, size, a, b);
}

WP_INLINE void vp_store_zipped(ptrdiff_t size, ptrdiff_t width, char *address, vi even, vi odd) {
    vi zipped[2];
    vp_zip(size, width, even, odd, zipped);
    if (width > size && width < QUAD) {
        vp_store(2 * width, address, zipped[0]);
        return;
    }
    vp_store(width, address, zipped[0]);
    vp_store(width, address + width, zipped[1]);
}

WP_INLINE vi vp_load_widened(ptrdiff_t size, ptrdiff_t width, const char *address) {
    if (size == 4 || width == 4)
        return vp_load(width / 4 * size, address);
    if (width > QUAD)
        return vi_load_as(size == 1 ? WARP_U8 : WARP_U16, address);
    const __m128i narrow = x86_load_up_to_quad(4 * size, address);
    return X86_FROM_QUAD(size == 1 ? _mm_cvtepu8_epi32(narrow) : _mm_cvtepu16_epi32(narrow));
}

WP_INLINE void vp_store_narrowed(ptrdiff_t size, ptrdiff_t width, char *address, vi a) {
    const ptrdiff_t bytes = width / 4 * size;
    if (size == 4 || width == 4) {
        vp_store(bytes, address, a);
        return;
    }
    __m128i second = X86_FIRST_QUAD(a);
#if VN == 16
    if (width > QUAD) {
        if (size == 1)
            _mm_storeu_si128((void *)address, _mm512_cvtepi32_epi8(a));
        else
            _mm256_storeu_si256((void *)address, _mm512_cvtepi32_epi16(a));
        return;
    }
#elif VN == 8
    if (width > QUAD)
        second = _mm256_extracti128_si256(a, 1);
#endif
    const __m128i words = _mm_packus_epi32(X86_FIRST_QUAD(a), second);
    x86_store_up_to_quad(bytes, address, size == 1 ? _mm_packus_epi16(words, words) : words);
}

WP_INLINE vi vp_max(int type, vi a, vi b) {
    if (wp_is_byte(type))
        return type == WARP_U8 ? MM(max_epu8)(a, b) : MM(max_epi8)(a, b);
    if (type != WARP_F32)
        return type == WARP_U16 ? MM(max_epu16)(a, b) : MM(max_epi16)(a, b);
    /* The instruction alone would drop a NaN in `a`. */
#if VN == 16
    return (vi)_mm512_mask_max_ps((vf)a, vf_eq((vf)a, (vf)a), (vf)a, (vf)b);
#elif VN == 8
    return (vi)vm_or(vf_max((vf)a, (vf)b), _mm256_cmp_ps((vf)a, (vf)a, _CMP_UNORD_Q));
#else
    return (vi)vm_or(vf_max((vf)a, (vf)b), _mm_cmpunord_ps((vf)a, (vf)a));
#endif
}

#endif
