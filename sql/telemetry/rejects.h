/* Keeps the rejects in telemetry.db. A reject is a message that ingest could not store as a sample,
 * with the reason. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/json.h"
#include "sql/db/db.h"
#include "sql/db/list_filter.h"

enum message_age {
    AGE_UNKNOWN, /* retained by the broker, or replayed */
    AGE_QUEUED,  /* it may have waited in the broker's queue */
    AGE_FRESH,
};

/* A message as it came from the broker. */
struct message {
    int64_t time_ms; /* when it arrived */
    const char *topic;
    const char *payload;
    size_t length;
    size_t whole_length; /* more than `length` if only its start was kept */
    enum message_age age;
    bool is_from_ground;
};

bool rejects_add(struct db *db, const struct message *message, const struct error *reason,
                 struct error *err);

/* Deletes the oldest rejects until the rest fit in `max_bytes`. */
bool rejects_trim(struct db *db, int64_t max_bytes, struct error *err);

/* Returns the rejects, newest first, as a new reference. */
json_t *rejects_list(struct db *db, const struct list_filter *filter, struct error *err);

struct stored_reject {
    int64_t id;
    struct message message; /* points into `bytes` */
    struct buffer bytes;
};

/* Loads the oldest reject whose id is from `first_id` to `last_id`. reject->id is 0 if there is
 * none. The caller frees reject->bytes. */
bool rejects_load(struct db *db, int64_t first_id, int64_t last_id, struct stored_reject *reject,
                  struct error *err);
bool rejects_set_reason(struct db *db, int64_t id, const struct error *reason, struct error *err);
bool rejects_delete(struct db *db, int64_t first_id, int64_t last_id, int64_t *count,
                    struct error *err);
