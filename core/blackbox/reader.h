#pragma once

#include "core/base/json.h"

struct blackbox_entry {
    int64_t time_ms; /* 0 if it was not known */
    int64_t uptime_ms;
    const char *kind;
    const char *text;
};

struct blackbox_summary {
    int64_t vehicle_id;
    int64_t entry_count;
    int64_t first_ms; /* these two are 0 if it never learnt the time */
    int64_t last_ms;
};

bool blackbox_summarise(const char *path, struct blackbox_summary *summary, struct error *err);

/* In order, until `take` fails. */
typedef bool blackbox_taker(void *context, const struct blackbox_entry *entry, struct error *err);
bool blackbox_walk(const char *path, blackbox_taker *take, void *context, struct error *err);

/* The same, from the first of its last so many statuses; 0 is all. */
bool blackbox_walk_last(const char *path, int64_t status_count, blackbox_taker *take, void *context,
                        struct error *err);
