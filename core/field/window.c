#include "core/field/window.h"

#include <stdlib.h>

enum { MINUTE_MS = 60000, MAX_QUOTA = 1024 };

/* The last minutes matter most to an estimate. */
enum { RECENT_MINUTES = 6, RECENT_WEIGHT = 4 };

int field_window_weight(int64_t minute, int64_t newest_minute)
{
    return newest_minute - minute < RECENT_MINUTES ? RECENT_WEIGHT : 1;
}

/* Quotas come in steps, so that they seldom change, and cached minutes stay of use. */
int field_window_quota(double share)
{
    int power = 1;

    while (power < MAX_QUOTA && 2 * power <= share) {
        power *= 2;
    }
    int next_step = power + power / 2;
    return next_step <= share ? next_step : power;
}

int field_window_compare(const struct field_reading *a, const struct field_reading *b)
{
    int64_t difference = a->time_ms - b->time_ms;

    difference = difference ? difference : a->sensor_id - b->sensor_id;
    return difference ? (difference > 0) - (difference < 0)
                      : (a->value > b->value) - (a->value < b->value);
}

static int compare_by_time(const void *left, const void *right)
{
    return field_window_compare(left, right);
}

static int compare_by_sensor(const void *left, const void *right)
{
    const struct field_reading *a = left;
    const struct field_reading *b = right;

    return a->sensor_id == b->sensor_id
               ? field_window_compare(a, b)
               : (a->sensor_id > b->sensor_id) - (a->sensor_id < b->sensor_id);
}

/* The number of readings from `first` on that share its sensor and its minute. */
static size_t count_minute(const struct field_reading *first, const struct field_reading *end)
{
    const struct field_reading *next = first;

    while (next < end && next->sensor_id == first->sensor_id &&
           next->time_ms / MINUTE_MS == first->time_ms / MINUTE_MS) {
        next++;
    }
    return (size_t)(next - first);
}

/* These two take the readings in the order of their sensors. */
static double share_of_limit(const struct field_reading *items, size_t count, int64_t newest_minute)
{
    double spare = FIELD_MAX_READINGS;
    double total_weight = 0;

    for (size_t at = 0, length; at < count; at += length) {
        length = count_minute(items + at, items + count);
        spare -= length == 1;
        total_weight +=
            (length > 1) * field_window_weight(items[at].time_ms / MINUTE_MS, newest_minute);
    }
    return fmax(1, spare / fmax(1, total_weight));
}

static size_t thin(struct field_reading *items, size_t count, int64_t newest_minute)
{
    double share = share_of_limit(items, count, newest_minute);
    size_t kept = 0;

    for (size_t at = 0, length; at < count; at += length) {
        int weight = field_window_weight(items[at].time_ms / MINUTE_MS, newest_minute);
        int quota = field_window_quota(share * weight);
        int64_t part_ms = (MINUTE_MS + quota - 1) / quota;

        length = count_minute(items + at, items + count);
        for (size_t i = at; i < at + length; i++) {
            if (length <= (size_t)quota || i + 1 == at + length ||
                items[i].time_ms % MINUTE_MS / part_ms !=
                    items[i + 1].time_ms % MINUTE_MS / part_ms) {
                items[kept++] = items[i];
            }
        }
    }
    return kept;
}

size_t field_window_keep(struct field_reading *items, size_t count)
{
    int64_t newest_ms = 0;
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        newest_ms = items[i].time_ms > newest_ms ? items[i].time_ms : newest_ms;
    }
    for (size_t i = 0; i < count; i++) {
        if (items[i].time_ms >= newest_ms - FIELD_WINDOW_MS) {
            items[kept++] = items[i];
        }
    }
    qsort(items, kept, sizeof *items, compare_by_sensor);
    kept = thin(items, kept, newest_ms / MINUTE_MS);
    qsort(items, kept, sizeof *items, compare_by_time);
    return kept;
}
