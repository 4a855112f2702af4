#include "ingest/intake.h"

#include "core/config/data_folder.h"
#include "sql/missions/auto_register.h"
#include "sql/missions/reserved.h"
#include "sql/registry/tasks.h"
#include "sql/telemetry/arrivals.h"

/* The timeout is short, so that ingest still answers /health while a database is locked. */
enum { LOCK_TIMEOUT_MS = 200 };

/* If telemetry.db has a size limit, the arrival list and the rejects each get at most an eighth. */
enum { KEPT_ARRIVALS = 1000000, ARRIVALS_SHARE = 8, BYTES_PER_ARRIVAL = 20 };
enum { KEPT_REJECT_BYTES = 32 << 20, REJECTS_SHARE = 8 };

bool intake_open(struct intake *intake, struct error *err)
{
    intake->fleet = db_open_fleet(DATA_FLEET_DB, err);
    intake->telemetry = intake->fleet ? db_open_telemetry_to_write(DATA_TELEMETRY_DB, err) : NULL;
    if (!intake->telemetry) {
        return false;
    }
    db_set_lock_timeout(intake->fleet, LOCK_TIMEOUT_MS);
    db_set_lock_timeout(intake->telemetry, LOCK_TIMEOUT_MS);
    intake->recorder = recorder_new(intake->telemetry);
    return true;
}

void intake_close(struct intake *intake)
{
    presence_free(&intake->presence);
    payload_free(&intake->payload);
    recorder_free(intake->recorder);
    db_close(intake->telemetry);
    db_close(intake->fleet);
}

int64_t intake_max_bytes(const struct intake *intake)
{
    return intake->settings.retention_mb << 20;
}

static int64_t within_share(const struct intake *intake, int64_t wanted, int64_t divisor)
{
    int64_t share = intake_max_bytes(intake) / divisor;

    return share > 0 && share < wanted ? share : wanted;
}

bool intake_is_bad_message(const struct error *err)
{
    return err->kind != ERROR_INTERNAL && err->kind != ERROR_UNAVAILABLE;
}

/* This check only reads. A misconfigured sender is wrong in every message, and must not take the
 * write lock each time. */
static bool can_auto_register(struct intake *intake, const struct stream_name *name)
{
    struct task task;
    struct error err;

    return !tasks_load(intake->fleet, name->task_id, &task, &err) ||
           (task.mission_id == name->mission_id && (name->kind == STREAM_SENSOR || !task.drone_id));
}

static bool check_registry(struct intake *intake, const struct stream_name *name, struct error *err)
{
    if (tasks_check_stream(intake->fleet, name, err)) {
        return true;
    }
    if (!intake->settings.auto_register || !intake_is_bad_message(err) ||
        !can_auto_register(intake, name) ||
        !reserved_check_mission(intake->fleet, name->mission_id, err)) {
        return false;
    }
    /* All the registrations of a batch share one commit, because a whole fleet may be switched on
     * at once. */
    intake->is_registering = intake->is_registering || db_begin(intake->fleet, err);
    return intake->is_registering &&
           auto_register_stream(intake->fleet, name, clock_now_ms(&intake->clock), err);
}

static bool add_stream(struct intake *intake, const struct stream_name *name,
                       struct recorded_stream **stream, struct error *err)
{
    struct task task = { .drone_id = name->source_id };

    return check_registry(intake, name, err) &&
           (name->kind == STREAM_DRONE || tasks_load(intake->fleet, name->task_id, &task, err)) &&
           recorder_add_stream(intake->recorder, name, stream, err) &&
           recorder_set_drone(intake->recorder, name->task_id, task.drone_id, err);
}

/* The registry is checked only for a stream's first sample. That is safe, because only ingest's own
 * jobs can change or delete a task. A refusal is not cached, so a message is accepted as soon as
 * its task is registered. */
static bool find_stream(struct intake *intake, const struct stream_name *name,
                        struct recorded_stream **stream, struct error *err)
{
    return recorder_find_stream(intake->recorder, name, stream, err) &&
           (*stream || add_stream(intake, name, stream, err));
}

static bool check_open(struct intake *intake, const struct stream_name *name,
                       struct recorded_stream *stream, struct error *err)
{
    bool is_reserved = recorder_access(stream) == ACCESS_RESERVED;

    if (recorder_access(stream) == ACCESS_UNKNOWN &&
        !(reserved_has_stream(intake->fleet, name, &is_reserved, err) &&
          recorder_set_access(intake->recorder, stream, is_reserved ? ACCESS_RESERVED : ACCESS_OPEN,
                              err))) {
        return false;
    }
    return !is_reserved ||
           reserved_check_unmarked_sample(intake->fleet, name, intake->payload.time_ms, err);
}

static bool record_payload(struct intake *intake, const struct stream_name *name,
                           bool is_from_outside, struct error *err)
{
    struct recorded_stream *stream;

    return find_stream(intake, name, &stream, err) &&
           (!is_from_outside || check_open(intake, name, stream, err)) &&
           recorder_add_sample(intake->recorder, stream, &intake->payload, err);
}

bool intake_record_import(struct intake *intake, const struct stream_name *name, const char *text,
                          size_t length, struct error *err)
{
    return payload_read_stored(&intake->payload, name, text, length, err) &&
           record_payload(intake, name, false, err);
}

struct delivery {
    struct intake *intake;
    const struct message *message;
    struct stream_name name;
};

static bool record_sample(void *context, const struct payload *sample, struct error *err)
{
    const struct delivery *delivery = context;
    const struct message *message = delivery->message;

    if (!record_payload(delivery->intake, &delivery->name, !message->is_from_ground, err)) {
        return false;
    }
    if (message->age != AGE_UNKNOWN && delivery->name.kind == STREAM_DRONE) {
        bool has_waited = message->age == AGE_QUEUED && sample->time_ms < message->time_ms;
        presence_note(&delivery->intake->presence, delivery->name.source_id,
                      has_waited ? sample->time_ms : message->time_ms);
    }
    return true;
}

bool intake_record_message(struct intake *intake, const struct message *message, struct error *err)
{
    struct delivery delivery = { intake, .message = message };

    if (message->length != message->whole_length) {
        return FAIL(err, ERROR_TOO_LARGE, "too_large",
                    "the payload has %zu bytes, and the limit is %d KiB", message->whole_length,
                    PAYLOAD_MAX_BYTES >> 10);
    }
    return topic_read(intake->settings.topic_prefix, message->topic, &delivery.name, err) &&
           payload_read_message(&intake->payload, &delivery.name, message->payload, message->length,
                                message->time_ms, (struct payload_sink){ record_sample, &delivery },
                                err);
}

bool intake_trim(struct intake *intake, struct error *err)
{
    int64_t arrivals =
        within_share(intake, KEPT_ARRIVALS, (int64_t)ARRIVALS_SHARE * BYTES_PER_ARRIVAL);
    int64_t reject_bytes = within_share(intake, KEPT_REJECT_BYTES, REJECTS_SHARE);

    if (!db_begin(intake->telemetry, err)) {
        return false;
    }
    bool ok = arrivals_trim(intake->telemetry, arrivals, err) &&
              rejects_trim(intake->telemetry, reject_bytes, err);
    return db_end(intake->telemetry, ok, err);
}

bool intake_end(struct intake *intake, bool ok, enum sample_origin origin,
                struct intake_counts *counts, struct error *err)
{
    /* The registry is committed first, so that no sample is ever stored without its task. */
    if (intake->is_registering) {
        intake->is_registering = false;
        ok = db_end(intake->fleet, ok, err);
    }
    ok = ok &&
         recorder_write_samples(intake->recorder, origin, &counts->stored, &counts->duplicates,
                                err) &&
         intake_trim(intake, err);
    return recorder_end(intake->recorder, ok, err);
}

static bool record_or_reject(struct intake *intake, const struct message *message,
                             struct intake_counts *counts, struct error *err)
{
    if (intake_record_message(intake, message, err)) {
        return true;
    }
    const struct error reason = *err;
    counts->rejected++;
    return intake_is_bad_message(&reason) && rejects_add(intake->telemetry, message, &reason, err);
}

bool intake_store(struct intake *intake, const struct inbox *inbox, struct error *err)
{
    int64_t now_ms = clock_now_ms(&intake->clock);
    struct intake_counts counts = intake->total;
    bool ok = true;

    if (!recorder_begin(intake->recorder, err)) {
        return false;
    }
    for (size_t i = 0; ok && i < inbox->count; i++) {
        struct message message = inbox_message(inbox, i, now_ms);
        ok = record_or_reject(intake, &message, &counts, err);
    }
    if (!intake_end(intake, ok, SAMPLES_ARE_LIVE, &counts, err)) {
        return false;
    }
    intake->total = counts;
    return true;
}

json_t *intake_counts_to_json(const struct intake_counts *counts)
{
    return json_pack("{s:I, s:I, s:I}", "stored", (json_int_t)counts->stored, "duplicates",
                     (json_int_t)counts->duplicates, "rejected", (json_int_t)counts->rejected);
}
