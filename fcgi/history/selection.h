/* Reads from a /telemetry request which samples it asks for, and walks through those samples. */
#pragma once

#include "fcgi/http/request.h"
#include "sql/telemetry/history.h"

struct selection {
    const struct request *request;
    struct db *telemetry;
    struct history_filter filter; /* its kind applies only if it names a drone or a sensor */
    bool last_only;
    int64_t thin_to; /* the most samples to send of each stream; 0 for all */
    bool is_spaced;  /* thin evenly in time, instead of keeping the peaks */
    char next[64];   /* the cursor of the page after this one, or "" */
};

/* Fills in the selection from the request's path and query. The selection borrows the request. */
bool selection_read(struct request *request, bool last_only, struct selection *selection,
                    struct error *err);

bool selection_has_kind(const struct selection *selection, enum stream_kind kind);

/* Fails as ERROR_NOT_FOUND if the registry lacks the mission, task, drone or sensor that is
 * named. */
bool selection_check_registered(struct request *request, const struct selection *selection,
                                struct error *err);

/* Gives the samples in order of time. With `by_stream`, or when thinning, it gives one whole stream
 * after another. The sink may block, except in a `last_only` selection. */
bool selection_walk(const struct selection *selection, enum stream_kind kind, bool by_stream,
                    struct sample_sink sink, struct error *err);
