/* The arrival list: the latest samples in the order in which they were stored. Each arrival has a
 * rising number, which /events uses as its cursor. */
#pragma once

#include "sql/telemetry/history.h"

struct arrival {
    int64_t number;
    int64_t drone_id; /* the drone of the sample's task, or 0 if it has none */
    struct sample sample;
};

/* Gives the numbers of the oldest and the newest arrival. Both are 0 before the first sample. */
bool arrivals_range(struct db *db, int64_t *oldest, int64_t *newest, struct error *err);

/* Returns false to stop. A visitor runs inside an open query, so it must not block. */
typedef bool arrival_visitor(void *context, const struct arrival *arrival);

/* Visits the arrivals whose numbers are above `after`, up to and including `through`. Arrivals
 * whose samples have been deleted are skipped. */
bool arrivals_visit(struct db *db, int64_t after, int64_t through, arrival_visitor *visit,
                    void *context, struct error *err);

/* Deletes all but the newest `kept` arrivals. Only ingest calls this. */
bool arrivals_trim(struct db *db, int64_t kept, struct error *err);
