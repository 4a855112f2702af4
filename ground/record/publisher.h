/* Publishes on MQTT. Our vehicles' data goes out in the public format, as any drone's does. The
 * publisher also tracks whether the broker has received the readings. */
#pragma once

#include "ground/record/store.h"

struct publisher {
    const struct ground_config *config;
    struct store *store;

    bool has_readings_in_transit;
    bool has_unmarked_deliveries; /* The broker has readings that fleet.db counts as undelivered. */
};

/* Publishes a status as a sample of the stream, unless the stream has no task. */
void publisher_send_sample(const struct publisher *publisher, const struct stream_name *stream,
                           const struct mesh_status *status);

/* Publishes on the vehicle's fleet topic, and takes over the reference to the report. */
void publisher_send_vehicle(const struct publisher *publisher, uint32_t vehicle_id, json_t *report);

void publisher_send_reading(struct publisher *publisher, const struct mission_reading *reading);

/* Publishes again every reading that may not have reached the broker before a restart. */
bool publisher_send_undelivered(struct publisher *publisher, struct error *err);

/* Publishes the mission's results as they are stored. A failure is only logged. */
void publisher_send_mission(const struct publisher *publisher, int64_t mission_id);

/* Call this when the broker has everything that was published. */
void publisher_note_delivery(struct publisher *publisher);

/* Whether fleet.db should now mark all its readings as delivered. */
bool publisher_has_deliveries_to_mark(const struct publisher *publisher);

/* Call this after each successful commit. */
void publisher_note_commit(struct publisher *publisher);
