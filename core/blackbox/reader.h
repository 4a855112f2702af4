/* Reads a black box file, which the vehicle may still be writing. */
#pragma once

#include "core/base/json.h"

struct blackbox_entry {
    int64_t time_ms; /* 0 if the vehicle did not know the time yet */
    int64_t uptime_ms;
    const char *kind;
    const char *text;
};

struct blackbox_summary {
    int64_t vehicle_id;
    int64_t entry_count;
    int64_t first_ms; /* both times are 0 if the vehicle never learnt the time */
    int64_t last_ms;
};

bool blackbox_summarise(const char *path, struct blackbox_summary *summary, struct error *err);

/* blackbox_walk passes each entry to `take` in order, and stops if `take` fails. An entry's text is
 * valid only during that call. */
typedef bool blackbox_taker(void *context, const struct blackbox_entry *entry, struct error *err);
bool blackbox_walk(const char *path, blackbox_taker *take, void *context, struct error *err);

/* Like blackbox_walk, but covers only the end of the file, with its last `status_count` statuses. A
 * count of 0 covers the whole file. */
bool blackbox_walk_last(const char *path, int64_t status_count, blackbox_taker *take, void *context,
                        struct error *err);
