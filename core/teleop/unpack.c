#include "core/teleop/unpack.h"

#include <string.h>

/* The layout that follows each first byte from 0xc4 to 0xdf. */
static const struct format {
    uint8_t count_bytes; /* of a big-endian count */
    uint8_t fixed_bytes;
    uint8_t values_each; /* values for each counted item; 0 if the count is of bytes */
} FORMATS[] = {
    { 1, 0, 0 }, { 2, 0, 0 }, { 4, 0, 0 },                            /* bin */
    { 1, 1, 0 }, { 2, 1, 0 }, { 4, 1, 0 },                            /* ext */
    { 0, 4, 0 }, { 0, 8, 0 },                                         /* float */
    { 0, 1, 0 }, { 0, 2, 0 }, { 0, 4, 0 }, { 0, 8, 0 },               /* uint */
    { 0, 1, 0 }, { 0, 2, 0 }, { 0, 4, 0 }, { 0, 8, 0 },               /* int */
    { 0, 2, 0 }, { 0, 3, 0 }, { 0, 5, 0 }, { 0, 9, 0 }, { 0, 17, 0 }, /* fixext */
    { 1, 0, 0 }, { 2, 0, 0 }, { 4, 0, 0 },                            /* str */
    { 2, 0, 1 }, { 4, 0, 1 },                                         /* array */
    { 2, 0, 2 }, { 4, 0, 2 },                                         /* map */
};

enum { FIXMAP = 0x80, FIXARRAY = 0x90, FIXSTR = 0xa0, NIL = 0xc0, BIN8 = 0xc4, NEGATIVE = 0xe0 };

/* Each value takes at least one byte, so there cannot be more values than bytes. */
static bool sizes_fit(const uint8_t *bytes, size_t length)
{
    uint64_t at = 0;

    for (uint64_t pending_values = 1; pending_values > 0; pending_values--) {
        if (at + pending_values > length) {
            return false;
        }
        uint8_t first = bytes[at++];
        if (first >= FIXMAP && first < FIXSTR) {
            pending_values += (first & 0x0fULL) * (first < FIXARRAY ? 2 : 1);
        } else if (first >= FIXSTR && first < NIL) {
            at += first & 0x1f;
        } else if (first >= BIN8 && first < NEGATIVE) {
            const struct format *format = &FORMATS[first - BIN8];
            uint64_t count = 0;
            for (int i = 0; i < format->count_bytes; i++, at++) {
                count = count << 8 | (at < length ? bytes[at] : 0);
            }
            at += format->fixed_bytes + (format->values_each ? 0 : count);
            pending_values += count * format->values_each;
        }
    }
    return at <= length;
}

bool unpack_map(const char *bytes, size_t length, msgpack_unpacked *result, struct error *err)
{
    size_t offset = 0;

    msgpack_unpacked_init(result);
    if (!sizes_fit((const uint8_t *)bytes, length)) {
        return FAIL(err, ERROR_INVALID, "bad_frame",
                    "it declares more data than fits in its %zu bytes", length);
    }
    return (msgpack_unpack_next(result, bytes, length, &offset) == MSGPACK_UNPACK_SUCCESS &&
            offset == length && result->data.type == MSGPACK_OBJECT_MAP) ||
           FAIL(err, ERROR_INVALID, "bad_frame", "it is not one MessagePack map");
}

msgpack_object unpack_member(msgpack_object map, const char *key)
{
    for (uint32_t i = 0; map.type == MSGPACK_OBJECT_MAP && i < map.via.map.size; i++) {
        const msgpack_object *name = &map.via.map.ptr[i].key;
        if (name->type == MSGPACK_OBJECT_STR && name->via.str.size == strlen(key) &&
            memcmp(name->via.str.ptr, key, strlen(key)) == 0) {
            return map.via.map.ptr[i].val;
        }
    }
    return (msgpack_object){ .type = MSGPACK_OBJECT_NIL };
}
