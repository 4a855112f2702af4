#include "sql/field/reading_search.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "core/field/window.h"

/* All these count minutes of one stream. They bound the work when a magnitude has a long history
 * that is of no use: from another site, or from a sensor that has no place. */
enum { FIRST_PAGE = 16, LARGEST_PAGE = 1024 };
enum { MAX_LISTED = 40000, MAX_CLOSER_LOOKS = 100 };

enum { CLOSER_LOOK_QUOTA = 60 };

struct listed_minute {
    struct minute_entry entry;
    const struct sensor_place *fixed; /* may be NULL */
    /* Its last reading is looked at first. That tells where the sensor is. */
    bool is_sampled;
    bool is_empty;
    bool has_more;
    struct minute_reading last;
};

/* Sets *minute to NULL after the last minute. The minutes may move when more are listed. */
static bool list_minute(struct reading_search *search, size_t index, struct listed_minute **minute,
                        struct error *err)
{
    if (index == search->count && !search->is_exhausted) {
        const struct minute_entry start = { .minute = search->time_ms / MINUTE_MS + 1 };
        size_t wanted = index + FIRST_PAGE < LARGEST_PAGE ? index + FIRST_PAGE : LARGEST_PAGE;
        size_t count = wanted;
        struct minute_entry *page = memory_new(wanted, sizeof *page);
        bool ok = sensor_minute_list(search->store->telemetry, search->magnitude,
                                     index ? &search->minutes[index - 1].entry : &start, page,
                                     &count, err);

        search->minutes =
            memory_grow(search->minutes, &search->capacity, index + wanted, sizeof **minute);
        for (size_t i = 0; i < count; i++) {
            search->minutes[search->count++] = (struct listed_minute){
                .entry = page[i],
                .fixed = fixed_sensors_find(&search->store->fixed, &page[i].stream),
            };
        }
        search->is_exhausted = count < wanted || search->count >= MAX_LISTED;
        free(page);
        if (!ok) {
            return false;
        }
    }
    *minute = index < search->count ? &search->minutes[index] : NULL;
    return true;
}

static const struct sensor_minute *read_minute(struct reading_search *search, const char *magnitude,
                                               const struct listed_minute *listed, int quota,
                                               struct error *err)
{
    const struct minute_request request = { magnitude, listed->entry, search->time_ms, quota };

    return minute_cache_get(&search->store->cache, search->store->telemetry, &request, err);
}

/* A fixed sensor's place is not cached with its readings, because it can be edited. Returns whether
 * the sensor was fixed at the time. */
static bool apply_fixed_place(const struct listed_minute *listed, struct minute_reading *item)
{
    struct field_reading *reading = &item->reading;
    const struct sensor_place place =
        listed->fixed ? sensor_place_at(listed->fixed, reading->time_ms) : SENSOR_NOT_FIXED;

    if (!geo_is_valid(place.point)) {
        return false;
    }
    if (!item->has_own_place) {
        reading->place = place.point;
        reading->height_m = place.height_m;
    }
    reading->tilt_deg = listed->entry.has_drone ? NAN : reading->tilt_deg;
    item->is_on_ground = false;
    return true;
}

static bool sample_minute(struct reading_search *search, struct listed_minute *listed,
                          struct error *err)
{
    if (listed->is_sampled) {
        return true;
    }
    const struct sensor_minute *minute = read_minute(search, search->magnitude, listed, 1, err);
    if (!minute) {
        return false;
    }
    listed->is_sampled = true;
    listed->is_empty = minute->count == 0;
    listed->has_more = minute->is_thinned && !listed->is_empty;
    if (!listed->is_empty) {
        listed->last = minute->items[0];
        apply_fixed_place(listed, &listed->last);
    }
    return true;
}

static bool is_elsewhere(const struct reading_search *search, const struct minute_reading *item)
{
    return geo_is_valid(item->reading.place) &&
           !reading_area_contains(&search->area, item->reading.place);
}

static bool is_usable(const struct reading_search *search, const struct minute_reading *item)
{
    return !item->is_on_ground && !is_elsewhere(search, item) &&
           (search->takes_unplaced || geo_is_valid(item->reading.place));
}

/* Whether a sampled minute may have a usable reading. */
static bool is_promising(const struct reading_search *search, const struct listed_minute *listed)
{
    return !listed->is_empty && (listed->has_more ? !is_elsewhere(search, &listed->last)
                                                  : is_usable(search, &listed->last));
}

/* Looks at the minute's last reading, and with `looks_closer` at more of them if that is of no use.
 * found->reading.time_ms is 0 if none is usable. */
static bool find_usable(struct reading_search *search, const char *magnitude,
                        const struct listed_minute *listed, bool looks_closer,
                        struct minute_reading *found, struct error *err)
{
    for (int quota = 1;; quota = CLOSER_LOOK_QUOTA) {
        const struct sensor_minute *minute = read_minute(search, magnitude, listed, quota, err);
        for (size_t i = 0; minute && i < minute->count; i++) {
            *found = minute->items[i];
            apply_fixed_place(listed, found);
            if (is_usable(search, found)) {
                return true;
            }
        }
        if (!minute || quota > 1 || !looks_closer || !minute->is_thinned || minute->count == 0 ||
            is_elsewhere(search, found)) {
            found->reading.time_ms = 0;
            return minute;
        }
    }
}

bool reading_search_find_newest(struct reading_search *search, struct search_depth depth,
                                struct field_reading *newest, struct error *err)
{
    struct listed_minute *listed = NULL;

    *newest = (struct field_reading){ .place = GEO_NOWHERE };
    for (size_t i = 0; list_minute(search, i, &listed, err); i++) {
        if (!listed || listed->entry.minute < depth.oldest_ms / MINUTE_MS ||
            (listed->entry.minute < depth.since_ms / MINUTE_MS && depth.further_count-- == 0)) {
            return true;
        }
        /* Whether any of the minute's samples is of use is the same question for every magnitude,
         * so a logger with no place and hundreds of magnitudes is read only once. */
        struct minute_reading found;
        if (!find_usable(search, "", listed, i < MAX_CLOSER_LOOKS, &found, err) ||
            (found.reading.time_ms &&
             !find_usable(search, search->magnitude, listed, true, &found, err))) {
            return false;
        }
        if (found.reading.time_ms && found.reading.time_ms >= depth.oldest_ms) {
            *newest = found.reading;
            return true;
        }
    }
    return false;
}

/* Samples the minutes from `since_ms` on, until `wanted` of them are promising. They are the first
 * *count of the list. */
static bool sample_since(struct reading_search *search, int64_t since_ms, size_t wanted,
                         size_t *count, struct error *err)
{
    struct listed_minute *listed = NULL;

    for (*count = 0; list_minute(search, *count, &listed, err); ++*count) {
        if (!listed || listed->entry.minute < since_ms / MINUTE_MS || wanted == 0) {
            return true;
        }
        if (!sample_minute(search, listed, err)) {
            return false;
        }
        wanted -= is_promising(search, listed);
    }
    return false;
}

/* A vote in which a place supports the candidate if it is near, and otherwise opposes it (Boyer and
 * Moore's). A site that has most of the minutes always wins. */
bool reading_search_find_middle(struct reading_search *search, int64_t since_ms,
                                struct geo_point *middle, struct error *err)
{
    struct field_reading newest;
    struct reading_area candidate = { 0 };
    size_t lead = 0;
    size_t count = 0;
    bool ok = reading_search_find_newest(search, (struct search_depth){ since_ms, 0, since_ms },
                                         &newest, err) &&
              sample_since(search, since_ms, MAX_LISTED, &count, err);

    *middle = newest.place;
    for (size_t i = 0; ok && i < count; i++) {
        const struct listed_minute *listed = &search->minutes[i];
        if (listed->is_empty || !is_usable(search, &listed->last)) {
            continue;
        }
        if (lead == 0) {
            *middle = listed->last.reading.place;
            candidate = reading_area_around(middle, 1);
        }
        lead = reading_area_contains(&candidate, listed->last.reading.place) ? lead + 1 : lead - 1;
    }
    return ok;
}

static bool gather_minute(struct reading_search *search, const struct listed_minute *listed,
                          int quota, int64_t since_ms, struct reading_set *set, struct error *err)
{
    const struct sensor_minute *minute = read_minute(search, search->magnitude, listed, quota, err);

    for (size_t i = 0; minute && i < minute->count; i++) {
        struct minute_reading item = minute->items[i];
        bool is_fixed = apply_fixed_place(listed, &item);
        if (item.reading.time_ms >= since_ms && is_usable(search, &item)) {
            /* A sensor that reads more often has no more say in the unit. */
            reading_set_add(set, &item.reading, minute->units + item.unit_offset, is_fixed,
                            1 / (double)minute->count);
        }
    }
    return minute;
}

bool reading_search_gather(struct reading_search *search, int64_t since_ms, size_t limit,
                           struct reading_set *set, struct error *err)
{
    int64_t newest_minute = -1;
    double spare = (double)limit;
    double total_weight = 0;
    size_t count = 0;
    bool ok = sample_since(search, since_ms, limit, &count, err);

    for (size_t i = 0; ok && i < count; i++) {
        const struct listed_minute *listed = &search->minutes[i];
        if (is_promising(search, listed)) {
            if (newest_minute < 0) {
                newest_minute = listed->entry.minute;
            }
            spare -= !listed->has_more;
            total_weight +=
                listed->has_more * field_window_weight(listed->entry.minute, newest_minute);
        }
    }
    /* If even one reading from each minute is too many, the oldest minutes are left out. */
    double share = fmax(1, spare / fmax(1, total_weight));
    for (size_t i = 0; ok && i < count && set->count < limit; i++) {
        const struct listed_minute *listed = &search->minutes[i];
        int weight = field_window_weight(listed->entry.minute, newest_minute);
        ok =
            !is_promising(search, listed) ||
            gather_minute(search, listed, listed->has_more ? field_window_quota(share * weight) : 1,
                          since_ms, set, err);
    }
    return ok;
}

bool reading_search_find_elsewhere(struct reading_search *search, int64_t since_ms, bool *found,
                                   struct error *err)
{
    size_t count = 0;
    bool ok = sample_since(search, since_ms, FIELD_MAX_READINGS, &count, err);

    *found = false;
    for (size_t i = 0; ok && !*found && i < count; i++) {
        *found = !search->minutes[i].is_empty && is_elsewhere(search, &search->minutes[i].last);
    }
    return ok;
}

void reading_search_release(struct reading_search *search)
{
    free(search->minutes);
}
