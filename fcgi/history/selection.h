/* Which samples a /telemetry request asks for, and walking through them. */
#pragma once

#include "fcgi/http/request.h"
#include "sql/telemetry/history.h"

struct selection {
    const struct request *request;
    struct db *telemetry;
    struct history_filter filter; /* its kind counts only when it has a source */
    bool last_only;
    int64_t thin_to; /* samples a stream; 0 for all */
    bool is_spaced;  /* in time, whatever peaks that misses */
    char next[64];   /* the cursor of the page after this one, or "" */
};

/* From the request's path and query. */
bool selection_read(struct request *request, bool last_only, struct selection *selection,
                    struct error *err);

bool selection_has_kind(const struct selection *selection, enum stream_kind kind);

/* Fails as an unknown id unless the registry has what the selection names. */
bool selection_check_registered(struct request *request, const struct selection *selection,
                                struct error *err);

/* In order of time, or one stream after another if `by_stream` or thinning. The sink may wait. */
bool selection_walk(const struct selection *selection, enum stream_kind kind, bool by_stream,
                    struct sample_sink sink, struct error *err);
