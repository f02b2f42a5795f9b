/* Reporting errors, and the checks that every options struct needs. */
#ifndef WP_STATUS_H
#define WP_STATUS_H

#include <inttypes.h>
#include <string.h>
#include <warp/base.h>

#include "core/compiler.h"

void wp_set_message(const char *format, ...) WP_PRINTF(1, 2);

/* Each leaves a message for this thread and gives the status to return. */
#define WP_FAIL(status, ...) (wp_set_message(__VA_ARGS__), (status))
#define WP_INVALID(...) WP_FAIL(WARP_INVALID, __VA_ARGS__)
#define WP_UNSUPPORTED(...) WP_FAIL(WARP_UNSUPPORTED, __VA_ARGS__)

#define WP_TRY(call)                                                                               \
    do {                                                                                           \
        const warp_status tried = (call);                                                          \
        if (tried != WARP_OK)                                                                      \
            return tried;                                                                          \
    } while (0)

/* `type_name` is an enum whose values run from 0 to `last`. */
warp_status wp_check_enum(const char *name, int32_t value, const char *type_name, int32_t last);

/* A name such as "levels[2].map", made without the cost of printf. `index` is not negative. */
typedef struct wp_list_name {
    char text[40];
} wp_list_name;
wp_list_name wp_name_in_list(const char *list, int index, const char *member);

warp_status wp_refuse_reserved(const char *name);

WP_INLINE warp_status wp_check_zeroed(const char *name, const void *reserved, size_t bytes) {
    uint32_t any = 0;
    WP_UNROLL
    for (size_t i = 0; i < bytes; i += sizeof any) {
        uint32_t word;
        memcpy(&word, (const char *)reserved + i, sizeof word);
        any |= word;
    }
    return any ? wp_refuse_reserved(name) : WARP_OK;
}

#define WP_CHECK_RESERVED(name, pointer)                                                           \
    wp_check_zeroed(name, (pointer)->reserved, sizeof(pointer)->reserved)

#endif
