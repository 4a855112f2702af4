#include "core/mesh/radio/pairs.h"

#include <stdio.h>
#include <string.h>

/* A status in layers fits in this many bytes, together with where the vehicle is going. */
enum { WHOLE_STATUS_BYTES = 200 };

enum { SLOWEST_BAUD = 57600 };

static const char SEPARATORS[] = " \t,";

/* A device's path may contain a separator, so a link ends only where the next link begins. */
static size_t measure_link(const char *text)
{
    size_t length = strcspn(text, SEPARATORS);

    while (text[length]) {
        const char *next = text + length + strspn(text + length, SEPARATORS);
        if (!*next || *next == '/' || channel_kind_of(next) != CHANNEL_NONE) {
            break;
        }
        length = (size_t)(next - text) + strcspn(next, SEPARATORS);
    }
    return length;
}

static bool check_pair(const struct radio_list *list, size_t index, struct error *err)
{
    struct channel channel;
    struct channel earlier;

    if (!channel_parse(&channel, list->names[index], err)) {
        return false;
    }
    if (!channel_is_stream(&channel)) {
        return FAIL(err, ERROR_INVALID, "bad_address",
                    "names several radios, so each must be serial: or tcp:, but one is '%s'",
                    list->names[index]);
    }
    if (channel.kind == CHANNEL_SERIAL && channel.baud < SLOWEST_BAUD) {
        return FAIL(err, ERROR_INVALID, "bad_address",
                    "names several radios, so each needs %d bit/s or more, but one is '%s'",
                    SLOWEST_BAUD, list->names[index]);
    }
    for (size_t i = 0; i < index; i++) {
        if (channel_parse(&earlier, list->names[i], err) &&
            strcmp(earlier.target, channel.target) == 0) {
            return FAIL(err, ERROR_INVALID, "bad_address", "names %s twice", channel.target);
        }
    }
    return true;
}

bool radio_list_parse(struct radio_list *list, const char *setting, struct error *err)
{
    list->count = 0;
    if (!setting) {
        return true;
    }
    do {
        size_t length = measure_link(setting);
        if (list->count == PAIRS_MOST) {
            return FAIL(err, ERROR_INVALID, "bad_address", "names more than %d radios", PAIRS_MOST);
        }
        snprintf(list->names[list->count++], sizeof *list->names, "%.*s", (int)length, setting);
        setting += length + strspn(setting + length, SEPARATORS);
    } while (*setting);

    if (list->count == 1) {
        return channel_check_name(list->names[0], err);
    }
    for (size_t i = 0; i < list->count; i++) {
        if (!check_pair(list, i, err)) {
            return false;
        }
    }
    return true;
}

bool radio_list_check(const char *setting, struct error *err)
{
    struct radio_list list;

    return radio_list_parse(&list, setting, err);
}

bool pairs_check(size_t radio_count, const struct tdma_schedule *schedule, bool shares_heights,
                 struct error *err)
{
    int64_t count = (int64_t)radio_count;
    int64_t slot_bytes_per_s = schedule->slot_bytes * 1000 / tdma_cycle_ms(schedule);
    int64_t room_per_s = PAIRS_BYTES_PER_S - count * WHOLE_STATUS_BYTES * 1000 / PAIRS_REPEAT_MS;

    if (count < 2) {
        return true;
    }
    if (shares_heights) {
        return FAIL(err, ERROR_INVALID, "bad_option",
                    "share-heights and the swarm need vehicles that hear each other, and with "
                    "several radios they do not: fly in layers, or use one shared radio");
    }
    if (count >= schedule->slot_count) {
        return FAIL(err, ERROR_INVALID, "bad_option",
                    "%d radios need slots = %d or more, on the ground and on every vehicle",
                    (int)count, (int)count + 1);
    }
    if (schedule->slot_bytes < WHOLE_STATUS_BYTES) {
        return FAIL(err, ERROR_INVALID, "bad_option",
                    "with several radios, slot-bytes must be %d or more", WHOLE_STATUS_BYTES);
    }
    return slot_bytes_per_s <= room_per_s ||
           FAIL(err, ERROR_INVALID, "bad_option",
                "with %d radios a pair has room for %d bytes a second from each slot, but these "
                "settings send %d: raise slots or slot-ms, or lower slot-bytes",
                (int)count, (int)room_per_s, (int)slot_bytes_per_s);
}
