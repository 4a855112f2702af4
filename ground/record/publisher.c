#include "ground/record/publisher.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/log.h"
#include "core/base/memory.h"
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

static json_t *describe_value(const struct mesh_reading *reading)
{
    json_t *value = json_pack("{s:s, s:f, s:s}", "magnitude", reading->magnitude, "value",
                              reading->value, "unit", reading->unit);

    json_attach(value, "sampleCount", json_integer_unless_zero(reading->sample_count));
    json_attach(value, "spread", json_real_unless_nan(reading->spread));
    json_attach(value, "tilt", json_real_unless_nan(reading->tilt_deg));
    return value;
}

/* The sequence tells two messages of one moment apart, even if their values are equal. */
void publisher_send_reading(const struct publisher *publisher,
                            const struct reading_message *message)
{
    const struct reading_key *key = &message->key;
    const struct stream_name stream = { key->mission_id, message->task_id, STREAM_SENSOR,
                                        message->sensor_id };
    json_t *values = json_array();

    for (size_t i = 0; i < message->count; i++) {
        json_array_append_new(values, describe_value(&message->readings[i]));
    }
    publish(publisher, topic_write(publisher->config->topic_prefix, &stream),
            json_pack("{s:I, s:o, s:o*, s:o*, s:o*}", "time", (json_int_t)key->time_ms, "values",
                      values, "pointId", json_integer_unless_zero(key->point_id), "sequence",
                      json_integer_unless_zero(key->sequence), "position",
                      sample_describe_position(&message->readings[0].position)));
}

void publisher_send_results(const struct publisher *publisher, int64_t mission_id,
                            const char *results)
{
    const struct ground_publisher *broker = &publisher->config->publisher;
    char *topic = text_format("%s/mission/%" PRId64, publisher->config->topic_prefix, mission_id);

    broker->publish(broker->context, topic, results);
    free(topic);
}

struct results_task {
    struct store_work work;
    const struct publisher *publisher;
    int64_t mission_id;
    char *text;
    json_t *summary;
};

static bool load_results(struct store_work *work, struct db *db, struct error *err)
{
    struct results_task *task = (struct results_task *)work;

    task->summary = missions_results(db, task->mission_id, err);
    if (!task->summary) {
        return false;
    }
    task->text = json_to_text(task->summary);
    live_missions_trim_report(task->summary);
    return true;
}

static void publish_results(struct store_work *work, const struct error *failure)
{
    struct results_task *task = (struct results_task *)work;
    const struct publisher *publisher = task->publisher;

    if (!failure) {
        live_missions_take_summary(publisher->live_missions, task->summary);
        publisher_send_results(publisher, task->mission_id, task->text);
    } else if (failure->kind == ERROR_UNAVAILABLE) {
        store_note_changed_mission(publisher->store, task->mission_id);
        store_note_failure(publisher->store, failure);
    } else {
        log_warning("mission %" PRId64 " is not published: %s", task->mission_id, failure->message);
    }
}

static void release_results(struct store_work *work)
{
    struct results_task *task = (struct results_task *)work;

    free(task->text);
    json_decref(task->summary);
}

void publisher_step(struct publisher *publisher)
{
    bool is_free = !publisher->is_loading_results && !store_problem(publisher->store);
    int64_t mission_id = is_free ? store_take_changed_mission(publisher->store) : 0;

    if (mission_id) {
        struct results_task *task = memory_new(1, sizeof *task);
        *task = (struct results_task){
            .work = { .run = load_results,
                      .finish = publish_results,
                      .release = release_results,
                      .is_pending = &publisher->is_loading_results },
            .publisher = publisher,
            .mission_id = mission_id,
        };
        store_add_task(publisher->store, &task->work);
    }
}
