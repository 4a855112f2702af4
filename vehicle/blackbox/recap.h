/* The newest of the black box's telemetry, in memory so that answering the ground waits for no
 * disk. */
#pragma once

#include "core/mesh/message.h"

/* A quarter of an hour, at the usual five a second. */
enum { RECAP_CAPACITY = 4500 };

/* Zeroed, it is empty. */
struct recap {
    struct mesh_sample samples[RECAP_CAPACITY]; /* a ring */
    size_t count;                               /* ever */
    struct mesh_recap_request request;
    int64_t asked_ms;
};

/* False unless it is later than the last. */
bool recap_keep(struct recap *recap, const struct mesh_sample *sample);
int64_t recap_latest_ms(const struct recap *recap);

void recap_ask(struct recap *recap, const struct mesh_recap_request *request, int64_t fleet_ms);

/* To the latest request, if that is recent. `earlier` has the runs before this one; while it is
 * NULL, a request that reaches back to them has to wait. */
struct mesh_recap recap_answer(const struct recap *recap, const struct recap *earlier,
                               int64_t fleet_ms);
