#include "ground/import/importer.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/config/data_folder.h"
#include "core/ipc/client.h"
#include "sql/missions/auto_register.h"
#include "sql/missions/import.h"
#include "sql/missions/reserved.h"
#include "sql/registry/tasks.h"
#include "sql/telemetry/history.h"

/* Batches are small, so that ingest soon gets back to the broker's messages. */
enum { BATCH_BYTES = 512 << 10, CALL_TIMEOUT_MS = 30000 };

/* Aircraft that a log does not name are numbered from here. No MAVLink system has such an id, so
 * their flights stay out of the history of the fleet's own vehicles. */
enum { FIRST_UNNAMED_DRONE_ID = 1001 };

struct importer {
    const json_t *mission;
    struct db *fleet;
    struct stream_name
        last_registered; /* the last stream that was found or added in the registry */
    json_t *batch;
    size_t batch_bytes;
    struct buffer text;
    struct import_summary *summary;
    bool has_samples;

    /* For an inexact recording: telemetry.db, and whether it had the last sample's moment. */
    struct db *telemetry;
    struct stream_name last_stream;
    int64_t last_ms;
    bool had_last_moment;
};

/* What the first reading of a recording gathers. The mission may come last in the file, so the
 * streams are compared with its tasks afterwards. */
struct survey {
    struct staging *lists;
    json_t *streams; /* {"taskId", "kind", "sourceId"}, each under a key of its own */
};

static bool note_stream(void *context, const struct stream_name *stream,
                        const struct payload *payload, struct error *err)
{
    struct survey *survey = context;
    char key[64];

    (void)payload;
    (void)err;
    snprintf(key, sizeof key, "%" PRId64 " %d %" PRId64, stream->task_id, (int)stream->kind,
             stream->source_id);
    if (!json_object_get(survey->streams, key)) {
        json_attach(survey->streams, key,
                    json_pack("{s:I, s:i, s:I}", "taskId", (json_int_t)stream->task_id, "kind",
                              stream->kind, "sourceId", (json_int_t)stream->source_id));
    }
    return true;
}

static bool stage_item(void *context, enum mission_list list, const char *text, size_t length,
                       struct error *err)
{
    const struct survey *survey = context;

    return staging_add(survey->lists, list, text, length, err);
}

static const json_t *find_task(const json_t *mission, int64_t task_id, struct error *err)
{
    const json_t *tasks = json_object_get(mission, "tasks");

    for (size_t i = 0; i < json_array_size(tasks); i++) {
        if (json_integer_at(json_array_get(tasks, i), "taskId") == task_id) {
            return json_array_get(tasks, i);
        }
    }
    error_set(err, ERROR_INVALID, "bad_export",
              "it has samples of task %" PRId64 ", which its mission does not list", task_id);
    return NULL;
}

static bool task_uses(const json_t *task, enum stream_kind kind, int64_t source_id)
{
    const json_t *sensors = json_object_get(task, "sensors");

    if (kind == STREAM_DRONE) {
        return json_integer_at(json_object_get(task, "drone"), "droneId") == source_id;
    }
    for (size_t i = 0; i < json_array_size(sensors); i++) {
        if (json_integer_at(json_array_get(sensors, i), "sensorId") == source_id) {
            return true;
        }
    }
    return false;
}

/* An id of another type would read as 0, and the server would silently pick another. */
static bool check_ids(const json_t *mission, struct error *err)
{
    const json_t *own_id = json_object_get(mission, "missionId");
    const json_t *tasks = json_object_get(mission, "tasks");
    int64_t id;
    bool ok = (*json_text_at(mission, "uid") ||
               FAIL(err, ERROR_INVALID, "bad_export", "its mission has no uid")) &&
              (!tasks || json_is_array(tasks) ||
               FAIL(err, ERROR_INVALID, "bad_export", "its mission's tasks must be a list")) &&
              (!own_id || json_to_id(own_id, "its missionId, with no point or quotes,", &id, err));

    for (size_t i = 0; ok && i < json_array_size(tasks); i++) {
        ok = json_to_id(json_object_get(json_array_get(tasks, i), "taskId"),
                        "each taskId, with no point or quotes,", &id, err);
    }
    return ok;
}

static bool check_listed(const json_t *mission, json_t *streams, struct error *err)
{
    const char *key;
    json_t *stream;

    json_object_foreach (streams, key, stream) {
        int64_t task_id = json_integer_at(stream, "taskId");
        int64_t source_id = json_integer_at(stream, "sourceId");
        enum stream_kind kind = (enum stream_kind)json_integer_at(stream, "kind");
        const json_t *task = find_task(mission, task_id, err);
        if (!task) {
            return false;
        }
        if (!task_uses(task, kind, source_id)) {
            return FAIL(err, ERROR_INVALID, "bad_export",
                        "it has samples of %s %" PRId64 ", which task %" PRId64 " does not list",
                        stream_kind_name(kind), source_id, task_id);
        }
    }
    return true;
}

static bool survey_recording(struct recording *recording, recording_reader *read,
                             struct staging *lists, struct error *err)
{
    struct survey survey = { lists, json_object() };
    bool ok = read(recording, (struct recording_sink){ note_stream, &survey, stage_item }, err) &&
              staging_check(lists, err) &&
              (!recording->mission || (check_ids(recording->mission, err) &&
                                       check_listed(recording->mission, survey.streams, err)));

    json_decref(survey.streams);
    return ok;
}

static void number_drones(json_t *tasks, json_int_t first_id)
{
    for (size_t i = 0; i < json_array_size(tasks); i++) {
        json_attach(json_array_get(tasks, i), "drone",
                    json_pack("{s:I}", "droneId", first_id + (json_int_t)i));
    }
}

bool importer_check(struct recording *recording, recording_reader *read,
                    const struct import_options *options, struct staging *lists, struct error *err)
{
    if (!survey_recording(recording, read, lists, err)) {
        return false;
    }
    json_t *mission = recording->mission;
    json_t *tasks = json_object_get(mission, "tasks");

    if (!json_object_get(mission, "missionId") && !json_object_get(mission, "name")) {
        json_attach(mission, "name", json_string(options->name));
    }
    if (options->drone_id &&
        (json_array_size(tasks) != 1 || json_object_get(mission, "missionId"))) {
        return FAIL(err, ERROR_INVALID, "bad_option",
                    "a drone can be chosen only for the log of one aircraft's flight");
    }
    if (recording->start_ms && !recording->is_start_used) {
        return FAIL(err, ERROR_INVALID, "bad_option", "it has true times, so it needs no start");
    }
    if (options->drone_id) {
        recording->names_no_drone = false;
        number_drones(tasks, options->drone_id);
    } else if (recording->names_no_drone) {
        number_drones(tasks, FIRST_UNNAMED_DRONE_ID);
    }
    return true;
}

static bool is_same_stream(const struct stream_name *a, const struct stream_name *b)
{
    return a->task_id == b->task_id && a->mission_id == b->mission_id && a->kind == b->kind &&
           a->source_id == b->source_id;
}

static bool register_stream(void *context, const struct stream_name *stream,
                            const struct payload *payload, struct error *err)
{
    struct importer *importer = context;
    bool is_known = is_same_stream(stream, &importer->last_registered);

    importer->last_registered = *stream;
    if (is_known) {
        return true;
    }
    return tasks_check_stream(importer->fleet, stream, err)
               ? reserved_check_saved_sample(importer->fleet, stream, payload->time_ms, err)
               : auto_register_stream(importer->fleet, stream, payload->time_ms, err);
}

static bool register_all(struct importer *importer, struct recording *recording,
                         recording_reader *read, struct staging *lists, struct error *err)
{
    return recording->mission
               ? import_store(importer->fleet, recording->mission, lists, err)
               : read(recording, (struct recording_sink){ register_stream, importer, NULL }, err);
}

/* Replaces the recording's ids with the ids that the mission and its task have on this server. */
static bool rename_stream(const json_t *mission, struct stream_name *stream, struct error *err)
{
    const json_t *task = find_task(mission, stream->task_id, err);

    stream->mission_id = json_integer_at(mission, "storedId");
    stream->task_id = json_integer_at(task, "storedId");
    if (stream->kind == STREAM_DRONE) {
        stream->source_id = json_integer_at(json_object_get(task, "drone"), "droneId");
    }
    return task;
}

static bool send_batch(struct importer *importer, struct error *err)
{
    json_t *result = ipc_call(&IPC_INGEST, "import", importer->batch, CALL_TIMEOUT_MS, err);

    importer->summary->stored += json_integer_at(result, "stored");
    importer->summary->duplicates += json_integer_at(result, "duplicates");
    importer->batch_bytes = 0;
    json_array_clear(importer->batch);
    return json_discard(result);
}

/* Samples of one moment get one answer, because the first of them may have been stored by now. */
static bool look_up_moment(struct importer *importer, const struct stream_name *stream,
                           int64_t time_ms, struct error *err)
{
    bool is_known = time_ms == importer->last_ms && is_same_stream(stream, &importer->last_stream);

    importer->last_stream = *stream;
    importer->last_ms = time_ms;
    return is_known || history_has_sample_at(importer->telemetry, stream, time_ms,
                                             &importer->had_last_moment, err);
}

static bool add_sample(void *context, const struct stream_name *recorded,
                       const struct payload *payload, struct error *err)
{
    struct importer *importer = context;
    struct stream_name stream = *recorded;
    struct buffer *text = &importer->text;
    struct import_summary *summary = importer->summary;

    if ((importer->mission && !rename_stream(importer->mission, &stream, err)) ||
        (importer->telemetry && !look_up_moment(importer, &stream, payload->time_ms, err))) {
        return false;
    }
    bool is_one_mission = !importer->has_samples || summary->mission_id == stream.mission_id;
    summary->mission_id = is_one_mission ? stream.mission_id : 0;
    importer->has_samples = true;
    if (importer->had_last_moment) {
        summary->duplicates++;
        return true;
    }
    /* The time is sent as text. If a clock was never set, its milliseconds are a small number,
     * which would be mistaken for seconds. */
    text->length = 0;
    buffer_append_format(text, "{\"time\":\"%s\"%s}", time_to_text(payload->time_ms).text,
                         payload->members.data);
    json_array_append_new(importer->batch, json_pack("[IIiIs]", (json_int_t)stream.mission_id,
                                                     (json_int_t)stream.task_id, stream.kind,
                                                     (json_int_t)stream.source_id, text->data));
    importer->batch_bytes += text->length;
    return importer->batch_bytes < BATCH_BYTES || send_batch(importer, err);
}

bool importer_load(struct recording *recording, recording_reader *read, struct staging *lists,
                   struct import_summary *summary, struct error *err)
{
    struct importer importer = {
        .mission = recording->mission,
        .fleet = db_open_fleet(DATA_FLEET_DB, err),
        .batch = json_array(),
        .summary = summary,
    };

    *summary = (struct import_summary){
        .exported_id = json_integer_at(recording->mission, "missionId"),
        .skipped_bytes = recording->skipped_bytes,
        .assumed_drone_id = recording->names_no_drone ? FIRST_UNNAMED_DRONE_ID : 0,
    };
    if (importer.fleet && recording->is_inexact) {
        importer.telemetry = db_open_telemetry_to_read(DATA_TELEMETRY_DB, err);
    }
    bool ok = importer.fleet && (importer.telemetry || !recording->is_inexact) &&
              register_all(&importer, recording, read, lists, err) &&
              read(recording, (struct recording_sink){ add_sample, &importer, NULL }, err) &&
              send_batch(&importer, err) &&
              (!importer.mission || import_finish(importer.fleet, importer.mission, lists, err));

    if (importer.mission) {
        summary->mission_id = json_integer_at(importer.mission, "storedId");
    }
    buffer_free(&importer.text);
    json_decref(importer.batch);
    db_close(importer.telemetry);
    db_close(importer.fleet);
    return ok;
}

void importer_print(const struct import_summary *summary)
{
    if (summary->mission_id) {
        printf("Mission %" PRId64 ": ", summary->mission_id);
    }
    printf("%" PRId64 " %s stored, %" PRId64 " %s there already.\n", summary->stored,
           summary->stored == 1 ? "sample" : "samples", summary->duplicates,
           summary->duplicates == 1 ? "was" : "were");
    if (summary->exported_id && summary->exported_id != summary->mission_id) {
        printf("It was mission %" PRId64 ", but another mission has that id on this server.\n",
               summary->exported_id);
    }
    if (summary->skipped_bytes) {
        printf("%zu bytes of the file are damaged or cut short, and were skipped.\n",
               summary->skipped_bytes);
    }
    if (summary->assumed_drone_id) {
        printf("The log names no drone, so it counts as drone %" PRId64
               "; --drone chooses another.\n",
               summary->assumed_drone_id);
    }
}
