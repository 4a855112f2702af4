/* The newest of the black box's telemetry, in memory so that answering the ground waits for no
 * disk. */
#pragma once

#include "core/mesh/message.h"

/* A quarter of an hour, at the usual five a second. */
enum { BACKFILL_CAPACITY = 4500 };

/* Zeroed, it is empty. */
struct backfill {
    struct mesh_sample samples[BACKFILL_CAPACITY]; /* a ring */
    size_t count;                                  /* ever */
    struct mesh_backfill_request request;
    int64_t asked_ms;
};

/* False unless it is later than the last. */
bool backfill_keep(struct backfill *backfill, const struct mesh_sample *sample);
int64_t backfill_latest_ms(const struct backfill *backfill);

void backfill_ask(struct backfill *backfill, const struct mesh_backfill_request *request,
                  int64_t fleet_ms);

/* To the latest request, if that is recent. `earlier` has the runs before this one; while it is
 * NULL, a request that reaches back to them has to wait. */
struct mesh_backfill backfill_answer(const struct backfill *backfill,
                                     const struct backfill *earlier, int64_t fleet_ms);
