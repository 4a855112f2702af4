/* Messages that ingest could not store as samples, kept in telemetry.db with the reason. */
#pragma once

#include "core/base/json.h"
#include "sql/db.h"
#include "sql/list_filter.h"

/* A message as it came from the broker. */
struct message {
    int64_t time_ms; /* of its arrival */
    const char *topic;
    const char *payload;
    size_t length;
    size_t whole_length; /* more than `length` if only its start was kept */
};

bool rejects_add(struct db *db, const struct message *message, const struct error *reason,
                 struct error *err);

/* Drops the oldest beyond the caps on their number and size. */
bool rejects_trim(struct db *db, struct error *err);

/* Newest first; a new reference. */
json_t *rejects_list(struct db *db, const struct list_filter *filter, struct error *err);
