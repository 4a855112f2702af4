/* What a protocol says about itself: its work, its needs, its parameters, and the time and space
 * that it takes. docs/protocols.md explains the fields. The protocol's file is run without the
 * vehicle's API, and its `fly` is never called. */
#pragma once

#include "core/mission/item_path.h"
#include "core/mission/needs_json.h"

/* Returns the protocol's entry for GET /protocol as a new reference, or NULL. It runs the file in
 * a child process, and waits for that process. */
json_t *protocol_describe(const json_t *bundle, const char *name, struct error *err);

/* Call the remaining functions only in a child process (child.h). After any of them has failed,
 * the process should end. */
struct description;

/* Borrows the bundle and the name. A wrong description is "bad_protocol". */
struct description *description_open(const json_t *bundle, const char *name, struct error *err);

/* `kind` is "points", "paths" or "areas". */
bool description_works_on(const struct description *description, const char *kind);

/* The declarations, for params.h. NULL for a bare function, which takes any parameters. */
const json_t *description_params(const struct description *description);

/* What the protocol asks for with these parameters. `height_m` is NAN if it has no wish. */
struct description_terms {
    struct protocol_needs needs;
    struct work_space space;
    double height_m;
};

bool description_terms(struct description *description, const json_t *params,
                       struct description_terms *terms, struct error *err);

struct description_item {
    double dwell_s;
    double height_m; /* NAN for each vehicle's own */
    double length_m;
    size_t leg_count;
};

/* Gives NAN if the protocol does not say. */
bool description_seconds(struct description *description, const json_t *params,
                         const struct description_item *item, double *seconds, struct error *err);

bool description_spacing(struct description *description, const json_t *params,
                         const struct description_item *item, double *spacing_m, struct error *err);
