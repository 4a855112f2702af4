/* The latest samples in the order in which they were stored, each with a number that only rises. */
#pragma once

#include "sql/telemetry/history.h"

struct arrival {
    int64_t number;
    int64_t drone_id; /* of the sample's task; 0 while it has none */
    struct sample sample;
};

/* Both are 0 before the first sample. */
bool arrivals_range(struct db *db, int64_t *oldest, int64_t *newest, struct error *err);

/* Returns whether it wants more. It must not wait for anything. */
typedef bool arrival_visitor(void *context, const struct arrival *arrival);

/* From the one after `after` up to `through`. Those whose samples are deleted are left out. */
bool arrivals_visit(struct db *db, int64_t after, int64_t through, arrival_visitor *visit,
                    void *context, struct error *err);

/* For the writer: drops all but the newest `kept`. */
bool arrivals_trim(struct db *db, int64_t kept, struct error *err);
