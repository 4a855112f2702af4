/* Publishes on MQTT. Our vehicles' data goes out in the public format, as any drone's does. */
#pragma once

#include "core/telemetry/topic.h"
#include "ground/record/store.h"
#include "sql/missions/missions.h"
#include "sql/results/readings.h"

struct publisher {
    const struct ground_config *config;
    struct store *store;
    struct live_missions *live_missions;

    bool is_loading_results;
};

/* Publishes a status as a sample of the stream, unless the stream has no task. */
void publisher_send_sample(const struct publisher *publisher, const struct stream_name *stream,
                           const struct mesh_status *status);

/* Publishes on the vehicle's fleet topic, and takes over the reference to the report. */
void publisher_send_vehicle(const struct publisher *publisher, uint32_t vehicle_id, json_t *report);

void publisher_send_reading(const struct publisher *publisher,
                            const struct reading_message *message);

/* `results` is the JSON text of what missions_results returns. */
void publisher_send_results(const struct publisher *publisher, int64_t mission_id,
                            const char *results);

/* Has the results of the next changed mission read and published. A failure is only logged. */
void publisher_step(struct publisher *publisher);
