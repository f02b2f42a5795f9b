#include "core/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[512];

#define QUOTE(text) #text
#define VERSION_TEXT(major, minor, patch) QUOTE(major) "." QUOTE(minor) "." QUOTE(patch)

const char *warp_version(void) {
    return VERSION_TEXT(WARP_VERSION_MAJOR, WARP_VERSION_MINOR, WARP_VERSION_PATCH);
}

const char *warp_status_name(warp_status status) {
    static const char *const names[] = {"ok", "invalid argument", "unsupported", "out of memory",
                                        "output truncated"};
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}

const char *warp_last_error(void) { return message; }

void wp_set_message(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
}

warp_status wp_check_enum(const char *name, int32_t value, const char *type_name, int32_t last) {
    if (value < 0 || value > last)
        return WP_INVALID("%s is %d; expected a %s, 0 to %d", name, (int)value, type_name,
                          (int)last);
    return WARP_OK;
}

wp_list_name wp_name_in_list(const char *list, int index, const char *member) {
    wp_list_name name = {""};
    char *end = name.text;
    while (*list)
        *end++ = *list++;
    *end++ = '[';
    int place = 1;
    while (index / place >= 10)
        place *= 10;
    for (; place; place /= 10)
        *end++ = (char)('0' + index / place % 10);
    *end++ = ']';
    while (*member)
        *end++ = *member++;
    return name;
}

warp_status wp_refuse_reserved(const char *name) {
    return WP_INVALID("%s.reserved is not zero; zero the whole struct before filling it", name);
}
