#include "ingest/intake.h"

#include "core/base/data_folder.h"
#include "sql/tasks.h"

/* Short, so that a locked database shows on /health instead of silencing us. */
enum { PATIENCE_MS = 200 };

bool intake_open(struct intake *intake, struct error *err)
{
    intake->fleet = db_open_fleet(DATA_FLEET_DB, err);
    intake->telemetry = intake->fleet ? db_open_telemetry_to_write(DATA_TELEMETRY_DB, err) : NULL;
    if (!intake->telemetry) {
        return false;
    }
    db_set_patience(intake->fleet, PATIENCE_MS);
    db_set_patience(intake->telemetry, PATIENCE_MS);
    intake->recorder = recorder_new(intake->telemetry);
    return true;
}

void intake_close(struct intake *intake)
{
    payload_free(&intake->payload);
    recorder_free(intake->recorder);
    db_close(intake->telemetry);
    db_close(intake->fleet);
}

/* The registry is asked only for a stream's first sample. No refusal is remembered, so a message
 * sent right after its task was registered is taken. */
static bool find_stream(struct intake *intake, const struct stream_name *name,
                        struct recorded_stream **stream, struct error *err)
{
    return recorder_find_stream(intake->recorder, name, stream, err) &&
           (*stream || (tasks_check_stream(intake->fleet, name, err) &&
                        recorder_add_stream(intake->recorder, name, stream, err)));
}

static bool record(struct intake *intake, const struct message *message, bool *is_new,
                   struct error *err)
{
    struct stream_name name;
    struct recorded_stream *stream;

    return topic_read(intake->topic_prefix, message->topic, &name, err) &&
           payload_read(&intake->payload, &name, message->payload, message->whole_length,
                        message->time_ms, err) &&
           find_stream(intake, &name, &stream, err) &&
           recorder_add_sample(intake->recorder, stream, &intake->payload, is_new, err);
}

static bool is_fault_of_message(const struct error *err)
{
    return err->kind != ERROR_INTERNAL && err->kind != ERROR_UNAVAILABLE;
}

static bool take_in(struct intake *intake, const struct message *message, int64_t *counts,
                    struct error *err)
{
    struct error reason;
    bool is_new;

    if (record(intake, message, &is_new, &reason)) {
        counts[is_new ? OUTCOME_STORED : OUTCOME_DUPLICATE]++;
        return true;
    }
    if (!is_fault_of_message(&reason)) {
        *err = reason;
        return false;
    }
    counts[OUTCOME_REJECTED]++;
    return rejects_add(intake->telemetry, message, &reason, err);
}

bool intake_store(struct intake *intake, const struct inbox *inbox, int64_t now_ms,
                  struct error *err)
{
    int64_t counts[OUTCOME_COUNT] = { 0 };
    bool ok = true;

    if (!recorder_begin(intake->recorder, err)) {
        return false;
    }
    for (size_t i = 0; ok && i < inbox->count; i++) {
        struct message message = inbox_message(inbox, i, now_ms);
        ok = take_in(intake, &message, counts, err);
    }
    ok = ok && (!counts[OUTCOME_REJECTED] || rejects_trim(intake->telemetry, err));
    ok = recorder_end(intake->recorder, ok, err);
    for (int outcome = 0; ok && outcome < OUTCOME_COUNT; outcome++) {
        intake->totals[outcome] += counts[outcome];
    }
    return ok;
}
