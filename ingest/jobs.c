#include "ingest/jobs.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sql/missions/deletion.h"
#include "sql/missions/missions.h"
#include "sql/registry/tasks.h"
#include "sql/telemetry/history.h"
#include "sql/telemetry/pruning.h"

enum { REPLAYS_PER_JOB = 2000 };

static bool import_sample(struct intake *intake, json_t *row, struct error *err)
{
    json_int_t ids[3];
    int kind;
    const char *text;
    size_t length;

    if (json_unpack(row, "[IIiIs%!]", &ids[0], &ids[1], &kind, &ids[2], &text, &length) != 0) {
        return FAIL(err, ERROR_INVALID, "bad_request", "a sample to import is malformed");
    }
    const struct stream_name name = { ids[0], ids[1], kind ? STREAM_SENSOR : STREAM_DRONE, ids[2] };
    return intake_record_import(intake, &name, text, length, err);
}

json_t *jobs_import(void *context, json_t *arguments, struct error *err)
{
    struct intake *intake = context;
    struct intake_counts counts = { 0 };
    bool ok = true;

    if (!recorder_begin(intake->recorder, err)) {
        return NULL;
    }
    for (size_t i = 0; ok && i < json_array_size(arguments); i++) {
        ok = import_sample(intake, json_array_get(arguments, i), err);
    }
    return intake_end(intake, ok, SAMPLES_ARE_IMPORTED, &counts, err)
               ? intake_counts_to_json(&counts)
               : NULL;
}

static bool replay(struct intake *intake, struct stored_reject *reject,
                   struct intake_counts *counts, struct error *err)
{
    int64_t deleted = 0;

    reject->message.time_ms = clock_now_ms(&intake->clock);
    if (intake_record_message(intake, &reject->message, err)) {
        return rejects_delete(intake->telemetry, reject->id, reject->id, &deleted, err);
    }
    const struct error reason = *err;
    counts->rejected++;
    return intake_is_bad_message(&reason) &&
           rejects_set_reason(intake->telemetry, reject->id, &reason, err);
}

json_t *jobs_replay_rejects(void *context, json_t *arguments, struct error *err)
{
    struct intake *intake = context;
    int64_t next = json_integer_at(arguments, "first");
    int64_t last = json_integer_at(arguments, "last");
    struct stored_reject reject = { 0 };
    struct intake_counts counts = { 0 };
    bool ok = true;

    if (!recorder_begin(intake->recorder, err)) {
        return NULL;
    }
    for (int count = 0; ok && next && count < REPLAYS_PER_JOB; count++) {
        ok = rejects_load(intake->telemetry, next, last, &reject, err) &&
             (!reject.id || replay(intake, &reject, &counts, err));
        next = reject.id ? reject.id + 1 : 0;
    }
    buffer_free(&reject.bytes);

    json_t *result = intake_end(intake, ok, SAMPLES_ARE_LIVE, &counts, err)
                         ? intake_counts_to_json(&counts)
                         : NULL;
    json_attach(result, "next", json_integer_unless_zero(next));
    return result;
}

json_t *jobs_delete_rejects(void *context, json_t *arguments, struct error *err)
{
    struct intake *intake = context;
    int64_t count = 0;
    bool ok = rejects_delete(intake->telemetry, json_integer_at(arguments, "first"),
                             json_integer_at(arguments, "last"), &count, err);

    return ok ? json_integer(count) : NULL;
}

static bool check_stream_still_fits(struct intake *intake, const struct stream_name *stream,
                                    struct error *err)
{
    if (tasks_check_stream(intake->fleet, stream, err)) {
        return true;
    }
    return intake_is_bad_message(err) &&
           FAIL(err, ERROR_CONFLICT, "has_telemetry",
                "task %" PRId64 " has samples from %s %" PRId64 " in mission %" PRId64
                ", so it must keep that device and that mission; register another task",
                stream->task_id, stream_kind_name(stream->kind), stream->source_id,
                stream->mission_id);
}

static bool check_samples_still_fit(struct intake *intake, int64_t task_id, struct error *err)
{
    bool ok = true;

    for (enum stream_kind kind = STREAM_DRONE; ok && kind < STREAM_KIND_COUNT; kind++) {
        struct history_filter filter = history_of((struct stream_name){ 0, task_id, kind, 0 });
        struct stream_name *streams;
        size_t count;
        ok = history_list_streams(intake->telemetry, &filter, &streams, &count, err);
        for (size_t i = 0; ok && i < count; i++) {
            ok = check_stream_still_fits(intake, &streams[i], err);
        }
        free(streams);
    }
    return ok;
}

static bool load_task_unless_in_flight(struct intake *intake, int64_t id, struct task *task,
                                       struct error *err)
{
    return tasks_load(intake->fleet, id, task, err) &&
           missions_check_at_rest(intake->fleet, task->mission_id, err);
}

json_t *jobs_change_task(void *context, json_t *arguments, struct error *err)
{
    struct intake *intake = context;
    int64_t id = json_integer_at(arguments, "id");
    struct task task;

    if (!db_begin_exclusive(intake->fleet, err)) {
        return NULL;
    }
    bool ok = load_task_unless_in_flight(intake, id, &task, err) &&
              task_from_json(json_object_get(arguments, "body"), &task, err) &&
              registry_check_same_id(id, task.id, err) && task_check_complete(&task, err) &&
              tasks_change(intake->fleet, &task, err) && check_samples_still_fit(intake, id, err) &&
              recorder_set_drone(intake->recorder, id, task.drone_id, err);
    return db_end(intake->fleet, ok, err) ? tasks_get(intake->fleet, id, err) : NULL;
}

/* The samples are deleted before the registry commits. A crash in between then leaves an empty task
 * or mission, which can be deleted again. In the other order it would leave samples, which a later
 * task with the same id would inherit. */
static json_t *finish_deleting(struct intake *intake, bool ok, int64_t mission_id, int64_t task_id,
                               struct error *err)
{
    ok = ok && pruning_delete_streams(intake->telemetry, mission_id, task_id, err);
    recorder_forget_streams(intake->recorder);
    return db_end(intake->fleet, ok, err) ? json_true() : NULL;
}

json_t *jobs_delete_task(void *context, json_t *arguments, struct error *err)
{
    struct intake *intake = context;
    int64_t id = json_integer_at(arguments, "id");
    struct task task;

    if (!db_begin_exclusive(intake->fleet, err)) {
        return NULL;
    }
    bool ok =
        load_task_unless_in_flight(intake, id, &task, err) && tasks_delete(intake->fleet, id, err);
    return finish_deleting(intake, ok, 0, id, err);
}

json_t *jobs_delete_mission(void *context, json_t *arguments, struct error *err)
{
    struct intake *intake = context;
    int64_t id = json_integer_at(arguments, "id");

    if (!db_begin_exclusive(intake->fleet, err)) {
        return NULL;
    }
    bool is_done = false;
    bool ok = deletion_begin(intake->fleet, id, clock_now_ms(&intake->clock), err) &&
              deletion_sweep_slice(intake->fleet, id, &intake->sweep, &is_done, err);

    intake->is_swept &= is_done;
    return finish_deleting(intake, ok, id, 0, err);
}

void jobs_sweep_deleted_missions(struct intake *intake)
{
    bool is_unfinished = true;
    bool is_done = false;
    struct error err;

    /* After a failure, such as a lock that another program holds, the next call tries again. */
    if (!intake->is_swept && deletion_is_unfinished(intake->fleet, 0, &is_unfinished, &err)) {
        intake->is_swept =
            !is_unfinished ||
            (deletion_sweep_slice(intake->fleet, 0, &intake->sweep, &is_done, &err) && is_done);
    }
}
