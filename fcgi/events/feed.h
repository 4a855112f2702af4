/* What /events carries, read from the databases a page at a time. Only what is stored is sent, so a
 * client can always take up where it left off. */
#pragma once

#include "fcgi/http/worker.h"

/* Tells a client that it has missed samples, which /telemetry still has. */
#define FEED_GAP_EVENT "event: gap\ndata: {}\n\n"

/* The last sample's arrival and the last mission event that have been dealt with. */
struct feed_cursor {
    int64_t arrival;
    int64_t change;
};

struct feed_event {
    int64_t mission_id;
    int64_t task_id;  /* 0 for a mission's change */
    int64_t drone_id; /* 0 for a change that is about no one drone */
    size_t offset;    /* of its text in the page's */
    size_t length;
};

/* Zeroed, it is empty. */
struct feed_page {
    struct feed_cursor from;
    struct feed_cursor to;
    bool has_gap;       /* samples after `from` are no longer listed */
    struct buffer text; /* as Server-Sent Events */
    struct feed_event *events;
    size_t count;
    size_t capacity;
};

/* Some tens of kilobytes of what lies between the cursors. */
bool feed_load(struct feed_page *page, struct worker *worker, struct feed_cursor from,
               struct feed_cursor newest, struct error *err);
void feed_page_free(struct feed_page *page);

/* An id of 0 lets anything pass. */
struct feed_filter {
    int64_t mission_id;
    int64_t task_id;
    int64_t drone_id;
};

/* Those of its events that pass. */
void feed_append_page(struct buffer *text, const struct feed_page *page,
                      const struct feed_filter *filter, struct db *fleet);

void feed_append_id(struct buffer *text, struct feed_cursor cursor);
bool feed_cursor_equals(struct feed_cursor a, struct feed_cursor b);
