/* Reads the events that /events sends from the databases, a page at a time. Only stored data is
 * sent, so a client can always resume where it left off. */
#pragma once

#include "fcgi/http/worker.h"

/* Tells a client that it has missed samples, which /telemetry still has. */
#define FEED_GAP_EVENT "event: gap\ndata: {}\n\n"

/* A position in the feed: the numbers of the last sample arrival and the last mission event that
 * have been handled. */
struct feed_cursor {
    int64_t arrival;
    int64_t change;
};

struct feed_event {
    int64_t mission_id;
    int64_t task_id;  /* 0 for a mission event */
    int64_t drone_id; /* 0 for a mission event that is not about one drone */
    size_t offset;    /* where the event starts in the page's `text` */
    size_t length;
};

/* A zeroed page is empty. */
struct feed_page {
    struct feed_cursor from;
    struct feed_cursor to;
    bool has_gap;       /* some samples after `from` have left the arrival list */
    struct buffer text; /* as Server-Sent Events */
    struct feed_event *events;
    size_t count;
    size_t capacity;
};

/* Replaces the page's contents with the events after `from`, up to `newest` or a few tens of
 * kilobytes. page->to says how far it got. */
bool feed_load(struct feed_page *page, struct worker *worker, struct feed_cursor from,
               struct feed_cursor newest, struct error *err);
void feed_page_free(struct feed_page *page);

/* An id of 0 matches every event. */
struct feed_filter {
    int64_t mission_id;
    int64_t task_id;
    int64_t drone_id;
};

/* Appends the page's events that match the filter. */
void feed_append_page(struct buffer *text, const struct feed_page *page,
                      const struct feed_filter *filter, struct db *fleet);

void feed_append_id(struct buffer *text, struct feed_cursor cursor);
bool feed_cursor_equals(struct feed_cursor a, struct feed_cursor b);
