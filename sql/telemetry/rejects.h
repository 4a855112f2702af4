/* Messages that ingest could not store as samples, kept in telemetry.db with the reason. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/json.h"
#include "sql/db/db.h"
#include "sql/db/list_filter.h"

enum message_age {
    AGE_UNKNOWN, /* retained by the broker, or replayed */
    AGE_QUEUED,  /* it may have waited for us */
    AGE_FRESH,
};

/* A message as it came from the broker. */
struct message {
    int64_t time_ms; /* of its arrival */
    const char *topic;
    const char *payload;
    size_t length;
    size_t whole_length; /* more than `length` if only its start was kept */
    enum message_age age;
};

bool rejects_add(struct db *db, const struct message *message, const struct error *reason,
                 struct error *err);

/* Drops the oldest beyond this size. */
bool rejects_trim(struct db *db, int64_t max_bytes, struct error *err);

/* Newest first; a new reference. */
json_t *rejects_list(struct db *db, const struct list_filter *filter, struct error *err);

/* A copy of the oldest whose id is from `first_id` to `last_id`; its id is 0 if there is none. */
struct stored_reject {
    int64_t id;
    struct message message; /* points into `bytes` */
    struct buffer bytes;
};

bool rejects_load(struct db *db, int64_t first_id, int64_t last_id, struct stored_reject *reject,
                  struct error *err);
bool rejects_set_reason(struct db *db, int64_t id, const struct error *reason, struct error *err);
bool rejects_delete(struct db *db, int64_t first_id, int64_t last_id, int64_t *count,
                    struct error *err);
