/* Converts between a vehicle's status, its compact sample, and the public telemetry JSON. */
#pragma once

#include "core/base/json.h"
#include "core/mesh/message.h"

/* The status must not come from an original-schema vehicle: only the battery may be unknown. */
struct mesh_sample sample_of_status(const struct mesh_status *status);

/* Returns false if a number is out of range. */
bool sample_to_status(const struct mesh_sample *sample, struct mesh_status *status);

/* These return a new reference to JSON in the public telemetry format. The first two return NULL
 * without a GPS fix. */
json_t *sample_describe_place(struct geo_point place);
json_t *sample_describe_position(const struct mesh_position *position);
json_t *sample_describe(const struct mesh_status *status);

/* The reverse of sample_describe, for a status that is not from an original-schema vehicle. */
struct mesh_sample sample_of_description(const json_t *described);

/* The status as the history keeps it: without its place, unless the vehicle is located. */
struct mesh_status sample_status_for_history(const struct mesh_status *status);
