/* Answers the ground's requests for telemetry that it missed. The newest samples are kept in
 * memory, so that an answer never waits for the disk. */
#pragma once

#include "core/mesh/message.h"

/* A quarter of an hour, at the usual five samples a second. */
enum { BACKFILL_CAPACITY = 4500 };

/* Zeroed, it is empty. */
struct backfill {
    struct mesh_sample samples[BACKFILL_CAPACITY]; /* a ring */
    size_t count;                                  /* of all samples ever kept */
    struct mesh_backfill_request request;
    int64_t asked_ms;
};

/* Returns false, and keeps nothing, unless the sample is later than the latest sample. */
bool backfill_keep(struct backfill *backfill, const struct mesh_sample *sample);
int64_t backfill_latest_ms(const struct backfill *backfill);

void backfill_ask(struct backfill *backfill, const struct mesh_backfill_request *request,
                  int64_t fleet_ms);

/* Answers the latest request, if it is recent. `earlier` has the samples of the program's earlier
 * runs. While `earlier` is NULL, a request that reaches back to those runs gets no answer. */
struct mesh_backfill backfill_answer(const struct backfill *backfill,
                                     const struct backfill *earlier, int64_t fleet_ms);
