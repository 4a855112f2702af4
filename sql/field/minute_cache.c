#include "sql/field/minute_cache.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/memory.h"

/* A generation holds the readings of several magnitudes, each at its limit. */
enum { GENERATION_BYTES = 24 << 20, OVERHEAD_BYTES = 128 };

/* Without this, minutes that have long left the window would fill both generations. */
enum { GENERATION_MS = 10 * 60000 };

struct minute_key {
    int64_t stream_id;
    int64_t minute;
    int quota;
    const char *magnitude;
};

struct cached_minute {
    struct minute_key key; /* must be first: the trees are searched with a bare key */
    struct sensor_minute minute;
    bool is_read;
    char magnitude[];
};

static int compare_keys(const void *left, const void *right)
{
    const struct minute_key *a = left;
    const struct minute_key *b = right;
    int64_t difference = a->minute - b->minute;

    difference = difference ? difference : a->stream_id - b->stream_id;
    difference = difference ? difference : a->quota - b->quota;
    return difference ? (difference > 0) - (difference < 0) : strcmp(a->magnitude, b->magnitude);
}

static void free_cached(void *item)
{
    struct cached_minute *cached = item;

    sensor_minute_release(&cached->minute);
    free(cached);
}

static size_t readings_bytes(const struct cached_minute *cached)
{
    return cached->minute.count * sizeof *cached->minute.items;
}

static struct cached_minute *find_or_add(struct minute_cache *cache, const struct minute_key *key)
{
    struct cached_minute **found = tfind(key, &cache->young, compare_keys);
    struct cached_minute *cached;

    if (found) {
        return *found;
    }
    found = tfind(key, &cache->old, compare_keys);
    if (found) {
        cached = *found;
        tdelete(key, &cache->old, compare_keys);
    } else {
        size_t size = strlen(key->magnitude) + 1;
        cached = memory_new(1, sizeof *cached + size);
        cached->key = *key;
        cached->key.magnitude = memcpy(cached->magnitude, key->magnitude, size);
    }
    memory_require(tsearch(cached, &cache->young, compare_keys));
    cache->young_bytes += sizeof *cached + OVERHEAD_BYTES + readings_bytes(cached);
    return cached;
}

const struct sensor_minute *minute_cache_get(struct minute_cache *cache, struct db *db,
                                             const struct minute_request *request,
                                             struct error *err)
{
    const struct minute_key key = { request->entry.stream_id, request->entry.minute, request->quota,
                                    request->magnitude };
    int64_t now_ms = monotonic_ms();
    bool is_current = false;

    if (cache->young_bytes > GENERATION_BYTES || now_ms >= cache->young_until_ms) {
        tdestroy(cache->old, free_cached);
        *cache =
            (struct minute_cache){ .old = cache->young, .young_until_ms = now_ms + GENERATION_MS };
    }
    struct cached_minute *cached = find_or_add(cache, &key);
    if (cached->is_read && !sensor_minute_check(db, request, &cached->minute, &is_current, err)) {
        return NULL;
    }
    if (!is_current) {
        cache->young_bytes -= readings_bytes(cached);
        sensor_minute_release(&cached->minute);
        cached->is_read = sensor_minute_read(db, request, &cached->minute, err);
        cache->young_bytes += readings_bytes(cached);
    }
    return cached->is_read ? &cached->minute : NULL;
}

void minute_cache_release(struct minute_cache *cache)
{
    tdestroy(cache->young, free_cached);
    tdestroy(cache->old, free_cached);
    *cache = (struct minute_cache){ 0 };
}
