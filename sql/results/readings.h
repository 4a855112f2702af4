/* Stores the readings of a batch, and tracks whether each reading has reached the history. The
 * readings that one sensor took at one moment are published as one message. That grouping is
 * stored, so a message that is published again is the very same message. */
#pragma once

#include "core/results/result.h"
#include "sql/db/db.h"

enum { READING_MESSAGE_MAX_VALUES = 8 };

/* Names a stored reading, and the message that begins with it. */
struct reading_key {
    int64_t mission_id;
    int64_t point_id;
    int64_t time_ms;
    uint32_t sequence; /* 0 for a single measurement */
};

struct reading_message {
    struct reading_key key;
    int64_t task_id;
    int64_t sensor_id;
    struct mesh_reading readings[READING_MESSAGE_MAX_VALUES];
    size_t count; /* 0 if there is no such message, or no stream to publish it on */
};

/* Adds the readings among the results, except for repeats and for those of a mission that has been
 * deleted. `added` gets the keys of the new messages, and needs room for `count` keys. */
bool readings_add(struct db *db, uint32_t drone_id, const struct result *results, size_t count,
                  struct reading_key *added, size_t *added_count, struct error *err);

bool readings_load_message(struct db *db, struct reading_key key, struct reading_message *message,
                           struct error *err);

/* Loads up to `limit` of the messages that may not have reached the history. The caller frees the
 * list. */
bool readings_load_undelivered(struct db *db, size_t limit, struct reading_message **messages,
                               size_t *count, struct error *err);
bool readings_mark_delivered(struct db *db, struct reading_key key, struct error *err);
