/* A vehicle's status as telemetry. */
#pragma once

#include "core/base/json.h"
#include "core/mesh/message.h"

/* The status must be one of our own vehicles', which leave out no number but the battery. */
struct mesh_sample sample_of_status(const struct mesh_status *status);

/* False if a number is out of range. */
bool sample_to_status(const struct mesh_sample *sample, struct mesh_status *status);

/* In the public format. The first two are NULL without a fix. */
json_t *sample_describe_place(struct geo_point place);
json_t *sample_describe_position(const struct mesh_position *position);
json_t *sample_describe(const struct mesh_status *status);

/* From what sample_describe made of one of our own vehicles' statuses. */
struct mesh_sample sample_of_description(const json_t *described);
