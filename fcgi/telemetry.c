/* /telemetry */
#include "core/telemetry/times.h"
#include "fcgi/handlers.h"
#include "fcgi/reply.h"
#include "sql/devices.h"
#include "sql/history.h"
#include "sql/missions.h"
#include "sql/tasks.h"

struct selection {
    struct history_filter filter; /* its kind counts only when it has a source */
    struct db *telemetry;
};

static bool read_selection(struct request *request, struct selection *selection, struct error *err)
{
    struct history_filter *filter = &selection->filter;
    struct stream_name *streams = &filter->streams;

    *filter = (struct history_filter){ .end_ms = TIME_MAX_MS };
    streams->kind = request_text(request, "sensorId") ? STREAM_SENSOR : STREAM_DRONE;
    if (!request_id(request, "missionId", &streams->mission_id, err) ||
        !request_id(request, "taskId", &streams->task_id, err) ||
        !request_id(request, stream_kind_key(streams->kind), &streams->source_id, err) ||
        !request_time(request, "start", &filter->start_ms, err) ||
        !request_time(request, "end", &filter->end_ms, err)) {
        return false;
    }
    if (filter->start_ms > filter->end_ms) {
        return FAIL(err, ERROR_INVALID, "bad_range", "start, %s, is after end, %s",
                    time_to_text(filter->start_ms).text, time_to_text(filter->end_ms).text);
    }
    selection->telemetry = request_telemetry(request, err);
    return selection->telemetry;
}

static bool check_registered(struct request *request, const struct stream_name *streams,
                             struct error *err)
{
    struct db *fleet = request_fleet(request, err);

    if (!fleet) {
        return false;
    }
    if (streams->task_id) {
        return tasks_check_stream(fleet, streams, err);
    }
    if (streams->mission_id) {
        return json_discard(missions_summary(fleet, streams->mission_id, err));
    }
    return devices_check(fleet, streams->kind == STREAM_DRONE ? DEVICE_DRONE : DEVICE_SENSOR,
                         streams->source_id, err);
}

struct rows {
    struct request *request;
    struct buffer *output;
    size_t count; /* in this list */
};

static void append_row(void *context, const struct sample *sample)
{
    struct rows *rows = context;

    buffer_append_text(rows->output, rows->count++ ? ",\n" : "\n");
    sample_append_json(sample, rows->output);
}

static bool append_history(struct db *db, const struct history_filter *filter, struct rows *rows,
                           struct error *err)
{
    struct history *history = history_open(db, filter);
    const struct sample *sample;

    while ((sample = history_next(history)) && reply_flow(rows->request)) {
        append_row(rows, sample);
    }
    return history_close(history, err);
}

static bool append_last(struct db *db, const struct history_filter *filter, struct rows *rows,
                        struct error *err)
{
    return history_visit_last(db, filter, append_row, rows, err);
}

static void append_id(struct buffer *output, const char *key, int64_t id)
{
    if (id) {
        buffer_append_text(output, "\"");
        buffer_append_text(output, key);
        buffer_append_text(output, "\":");
        buffer_append_integer(output, id);
        buffer_append_text(output, ",");
    }
}

typedef bool list_writer(struct db *db, const struct history_filter *filter, struct rows *rows,
                         struct error *err);

static bool write_lists(struct request *request, list_writer *append_list, struct error *err)
{
    struct selection selection;
    const struct stream_name *streams = &selection.filter.streams;
    size_t total = 0;

    if (!read_selection(request, &selection, err)) {
        return false;
    }
    struct buffer *output = reply_begin(request, HTTP_OK, REPLY_JSON, "");
    buffer_append_text(output, "{");
    append_id(output, "missionId", streams->mission_id);
    append_id(output, "taskId", streams->task_id);
    append_id(output, stream_kind_key(streams->kind), streams->source_id);
    for (enum stream_kind kind = STREAM_DRONE; kind < STREAM_KIND_COUNT; kind++) {
        struct history_filter filter = selection.filter;
        struct rows rows = { request, output, 0 };
        filter.streams.kind = kind;
        buffer_append_text(output, kind == STREAM_DRONE ? "\"telemetry\":[" : "],\"readings\":[");
        if ((!streams->source_id || kind == streams->kind) &&
            !append_list(selection.telemetry, &filter, &rows, err)) {
            return false;
        }
        total += rows.count;
    }
    buffer_append_text(output, "]}\n");
    /* Only what is registered has samples, so the registry is asked only when there are none. */
    return total > 0 || check_registered(request, streams, err);
}

bool telemetry_history(struct request *request, struct error *err)
{
    return write_lists(request, append_history, err);
}

bool telemetry_last(struct request *request, struct error *err)
{
    return write_lists(request, append_last, err);
}
