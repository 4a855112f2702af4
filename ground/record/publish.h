/* From the mesh to MQTT. Our vehicles' data goes out in the public format, as any drone's does. */
#pragma once

#include "core/telemetry/topic.h"
#include "ground/state.h"

/* A status, as a sample of that stream. */
void bridge_sample(const struct ground *ground, const struct stream_name *stream,
                   const struct mesh_status *status);

/* The vehicle's latest status, on the fleet topic. */
void bridge_fleet(struct ground *ground, const struct member *member);

void bridge_reading(struct ground *ground, const struct mission_reading *reading);

void bridge_mission(const struct ground *ground, int64_t mission_id);

/* What the fleet topic and GET /drone say of a vehicle; a new reference. */
json_t *bridge_describe(struct ground *ground, const struct member *member);
