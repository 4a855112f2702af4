/* A look into telemetry.db, to see what ingest has stored. Only the store's tasks call this. */
#pragma once

#include "ground/fleet/config.h"
#include "sql/telemetry/history.h"

/* The real time from one look to the next. */
enum { HISTORY_VIEW_PERIOD_MS = 2000 };

struct history_view {
    struct db *db;    /* NULL if the history is not kept in this data folder. */
    int64_t activity; /* Changes whenever ingest stores or rejects a message. */
};

/* Close the view even after a failure. */
bool history_view_open(struct history_view *view, const struct ground_config *config,
                       struct error *err);
void history_view_close(struct history_view *view);

/* A `sequence` of 0 matches a sample that has none. */
bool history_view_has_reading(const struct history_view *view, struct stream_name stream,
                              int64_t time_ms, uint32_t sequence, bool *has_reading,
                              struct error *err);

/* Follows the stream's samples on from *time_ms, up to `end_ms`, until one is `hole_ms` or more
 * after the sample before it. *time_ms becomes the time of the last sample that was followed.
 * *next_ms is the time of the sample after the hole, or 0 if there is no such sample. */
bool history_view_follow(const struct history_view *view, struct stream_name stream,
                         int64_t *time_ms, int64_t end_ms, int64_t hole_ms, int64_t *next_ms,
                         struct error *err);
