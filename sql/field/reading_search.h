/* Walks back through the minutes in which one magnitude was measured, to find the site's newest
 * reading and to gather the readings before it. */
#pragma once

#include "sql/field/minute_cache.h"
#include "sql/field/reading_area.h"
#include "sql/field/reading_set.h"
#include "sql/registry/fixed_sensors.h"

struct reading_store {
    struct db *telemetry;
    struct minute_cache cache;
    struct fixed_sensors fixed;
};

/* Set the fields down to `takes_unplaced`, and zero the rest. Only `area` may be changed later. */
struct reading_search {
    struct reading_store *store;
    const char *magnitude;
    int64_t time_ms; /* no later reading counts */
    struct reading_area area;
    bool takes_unplaced; /* a reading with no place is taken too, at GEO_NOWHERE */

    struct listed_minute *minutes; /* as many as have been needed, the latest first */
    size_t count;
    size_t capacity;
    bool is_exhausted;
};

/* Every minute from `since_ms` on is searched. After that, the search goes through at most
 * `further_count` minutes of streams, and never back beyond `oldest_ms`. */
struct search_depth {
    int64_t since_ms;
    size_t further_count;
    int64_t oldest_ms;
};

/* Gives one of the newest readings in the area. Its time is 0 if there is none. */
bool reading_search_find_newest(struct reading_search *search, struct search_depth depth,
                                struct field_reading *newest, struct error *err);

/* Gives the place round which most sensors were at work from `since_ms` on, or GEO_NOWHERE. */
bool reading_search_find_middle(struct reading_search *search, int64_t since_ms,
                                struct geo_point *middle, struct error *err);

/* Adds the area's readings from `since_ms` on to the set, thinned to about `limit`. Each minute of
 * each stream has the same share of the limit, except that the last minutes have a larger one. */
bool reading_search_gather(struct reading_search *search, int64_t since_ms, size_t limit,
                           struct reading_set *set, struct error *err);

/* Tells whether any stream ended a minute outside the area, from the minute of `since_ms` on. */
bool reading_search_find_elsewhere(struct reading_search *search, int64_t since_ms, bool *found,
                                   struct error *err);

void reading_search_release(struct reading_search *search);
