#include "ground/record/publisher.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/log.h"
#include "core/base/text.h"
#include "core/mesh/sample.h"

/* Takes over the topic and the payload. */
static void publish(const struct publisher *publisher, char *topic, json_t *payload)
{
    const struct ground_publisher *broker = &publisher->config->publisher;
    char *text = json_to_text(payload);

    broker->publish(broker->context, topic, text);
    free(text);
    free(topic);
    json_decref(payload);
}

void publisher_send_sample(const struct publisher *publisher, const struct stream_name *stream,
                           const struct mesh_status *status)
{
    if (stream->task_id) {
        publish(publisher, topic_write(publisher->config->topic_prefix, stream),
                sample_describe(status));
    }
}

void publisher_send_vehicle(const struct publisher *publisher, uint32_t vehicle_id, json_t *report)
{
    publish(publisher,
            text_format("%s/fleet/%" PRIu32, publisher->config->topic_prefix, vehicle_id), report);
}

void publisher_send_reading(struct publisher *publisher, const struct mission_reading *reading)
{
    const struct mesh_measurement *measurement = &reading->measurement;
    const struct stream_name stream = { measurement->mission_id, reading->task_id, STREAM_SENSOR,
                                        reading->sensor_id };
    json_t *value = json_pack("{s:s, s:f, s:s}", "magnitude", measurement->magnitude, "value",
                              measurement->value, "unit", measurement->unit);

    json_attach(value, "sampleCount", json_integer_unless_zero(measurement->sample_count));
    json_attach(value, "spread", json_real_unless_nan(measurement->spread));
    json_attach(value, "tilt", json_real_unless_nan(measurement->tilt_deg));
    publisher->has_readings_in_transit = true;
    publish(publisher, topic_write(publisher->config->topic_prefix, &stream),
            json_pack("{s:I, s:[o], s:o*, s:o*}", "time", (json_int_t)measurement->time_ms,
                      "values", value, "pointId", json_integer_unless_zero(measurement->point_id),
                      "position", sample_describe_position(&measurement->position)));
}

bool publisher_send_undelivered(struct publisher *publisher, struct error *err)
{
    struct mission_reading *readings;
    size_t count;
    bool ok = store_load_undelivered(publisher->store, &readings, &count, err);

    for (size_t i = 0; i < count; i++) {
        publisher_send_reading(publisher, &readings[i]);
    }
    free(readings);
    return ok;
}

void publisher_send_mission(const struct publisher *publisher, int64_t mission_id)
{
    struct error err;
    json_t *results = store_load_results(publisher->store, mission_id, &err);

    if (!results) {
        log_warning("mission %" PRId64 " is not published: %s", mission_id, err.message);
        return;
    }
    publish(publisher,
            text_format("%s/mission/%" PRId64, publisher->config->topic_prefix, mission_id),
            results);
}

void publisher_note_delivery(struct publisher *publisher)
{
    publisher->has_unmarked_deliveries |= publisher->has_readings_in_transit;
    publisher->has_readings_in_transit = false;
}

bool publisher_has_deliveries_to_mark(const struct publisher *publisher)
{
    return publisher->has_unmarked_deliveries && !publisher->has_readings_in_transit;
}

void publisher_note_commit(struct publisher *publisher)
{
    publisher->has_unmarked_deliveries = false;
}
