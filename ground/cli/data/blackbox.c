/* `bandada blackbox`: lists, exports and imports vehicles' black boxes. */
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/blackbox/format.h"
#include "core/blackbox/reader.h"
#include "core/config/data_folder.h"
#include "core/config/options.h"
#include "core/formats/csv_cells.h"
#include "ground/cli/shared/cli_audit.h"
#include "ground/cli/shared/commands.h"
#include "ground/cli/shared/server_folder.h"
#include "ground/import/importer.h"
#include "sql/missions/vehicles.h"

#define PROGRAM "bandada blackbox"

static bool list(const char *folder, struct error *err)
{
    static const char *const places[] = { "", BLACKBOX_FOLDER "/", "*/" BLACKBOX_FOLDER "/" };
    struct blackbox_summary summary;
    glob_t files = { 0 };

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char *pattern = text_format("%s/%s" BLACKBOX_PATTERN, folder, places[i]);
        glob(pattern, i ? GLOB_APPEND : 0, NULL, &files);
        free(pattern);
    }
    for (size_t i = 0; i < files.gl_pathc; i++) {
        if (!blackbox_summarise(files.gl_pathv[i], &summary, err)) {
            fprintf(stderr, "%s\n", err->message);
            continue;
        }
        printf("%s\tvehicle %" PRId64 "\t%" PRId64 " entries\t%s\t%s\n", files.gl_pathv[i],
               summary.vehicle_id, summary.entry_count,
               summary.first_ms ? time_to_text(summary.first_ms).text : "-",
               summary.last_ms ? time_to_text(summary.last_ms).text : "-");
    }
    bool found = files.gl_pathc > 0 ||
                 FAIL(err, ERROR_NOT_FOUND, "no_black_box", "%s has no black box", folder);
    globfree(&files);
    return found;
}

static bool print_as_csv(void *context, const struct blackbox_entry *entry, struct error *err)
{
    struct buffer *line = context;

    if (entry->time_ms) {
        csv_append_time(line, entry->time_ms);
    }
    buffer_append_format(line, "%s,%" PRId64 ",", entry->time_ms ? "" : ",", entry->uptime_ms);
    csv_append_text(line, entry->kind);
    buffer_append_text(line, ",");
    csv_append_text(line, entry->text);
    buffer_append_text(line, CSV_END_OF_ROW);
    line->length = 0;
    return file_print(line->data, err);
}

static bool print_as_json(void *context, const struct blackbox_entry *entry, struct error *err)
{
    struct buffer *line = context;
    json_t *telemetry =
        strcmp(entry->kind, "telemetry") == 0 ? json_loads(entry->text, 0, NULL) : NULL;
    json_t *object =
        json_pack("{s:o*, s:I, s:s, s:s*, s:o*}", "time", json_integer_unless_zero(entry->time_ms),
                  "uptime", (json_int_t)entry->uptime_ms, "kind", entry->kind, "text",
                  telemetry ? NULL : entry->text, "telemetry", telemetry);

    json_append_text(line, object);
    buffer_append_text(line, "\n");
    json_decref(object);
    line->length = 0;
    return file_print(line->data, err);
}

static bool export(const char *path, bool as_json, struct error *err)
{
    struct buffer line = { 0 };

    buffer_append_text(&line,
                       as_json ? "" : CSV_TIME_HEADINGS ",uptimeMs,kind,text" CSV_END_OF_ROW);
    bool ok = blackbox_walk(path, as_json ? print_as_json : print_as_csv, &line, err);
    buffer_free(&line);
    return ok;
}

static bool keep_sample(void *context, const struct blackbox_entry *entry, struct error *err)
{
    (void)err;
    if (strcmp(entry->kind, "telemetry") == 0) {
        buffer_append(context, entry->text, strlen(entry->text) + 1);
    }
    return true;
}

/* Writes the samples that belong to this server's missions, in the format of a mission's export. */
static bool write_export(const struct buffer *samples, int64_t vehicle_id, struct buffer *text,
                         struct error *err)
{
    struct db *fleet = db_open_fleet(DATA_FLEET_DB, err);
    struct stream_name stream;
    size_t counts[2] = { 0 }; /* samples outside missions, and samples within missions */
    bool ok = fleet;

    buffer_append_text(text, "{\"telemetry\":[");
    for (size_t at = 0; ok && at < samples->length; at += strlen(samples->data + at) + 1) {
        json_t *sample = json_from_text(samples->data + at, strlen(samples->data + at), err);
        ok = sample && vehicles_find_stream(fleet, (uint32_t)vehicle_id,
                                            json_integer_at(sample, "time"), &stream, err);
        if (ok && counts[stream.task_id != 0]++ > 0 && stream.task_id) {
            buffer_append_text(text, ",");
        }
        if (ok && stream.task_id) {
            json_object_update_new(sample, json_pack("{s:I, s:I, s:I}", "missionId",
                                                     (json_int_t)stream.mission_id, "taskId",
                                                     (json_int_t)stream.task_id, "droneId",
                                                     (json_int_t)vehicle_id));
            json_append_text(text, sample);
        }
        json_decref(sample);
    }
    buffer_append_text(text, "]}");
    if (ok && counts[0] > 0) {
        printf("%zu samples are from outside this server's missions, and are left out.\n",
               counts[0]);
    }
    db_close(fleet);
    return ok;
}

/* The file is read before we become the data folder's owner, who may not be allowed to read it. */
static bool import(const char *path, const char *data, struct error *err)
{
    struct blackbox_summary summary;
    struct buffer samples = { 0 };
    struct buffer text = { 0 };
    bool ok =
        blackbox_summarise(path, &summary, err) && blackbox_walk(path, keep_sample, &samples, err);

    if (ok) {
        struct import_summary imported;
        server_folder_enter(data, PROGRAM);
        ok = write_export(&samples, summary.vehicle_id, &text, err) &&
             importer_load(&(struct recording){ text.data, .length = text.length },
                           recording_read_export, NULL, &imported, err);
        if (ok) {
            imported.mission_id = 0; /* a black box is imported by vehicle, not by mission */
            importer_print(&imported);
        }
        cli_audit_record(ok, err);
    }
    buffer_free(&text);
    buffer_free(&samples);
    return ok;
}

int command_blackbox(int argc, char **argv)
{
    const char *data = NULL;
    bool as_json = false;
    struct words operands = { 0 };
    const struct option_row rows[] = {
        SERVER_FOLDER_OPTION(data),
        { "json", OPTION_SWITCH, &as_json,
          .help = "export one line of JSON for each entry, instead of CSV" },
    };
    const struct program_usage usage = {
        PROGRAM,
        "`list` lists the black boxes in a vehicle's or a simulation's folder. `export` prints a\n"
        "black box. `import` adds its samples to the missions of a running server.",
        rows,
        COUNT_OF(rows),
        "list [FOLDER] | export FILE | import FILE",
        .operands = &operands,
    };
    struct error err;
    bool ok;

    options_parse(&usage, argc, argv);

    const char *action = operands.count > 0 ? operands.items[0] : "list";
    const char *path = operands.count == 2 ? operands.items[1] : NULL;
    if (strcmp(action, "list") == 0 && operands.count <= 2) {
        ok = list(path ? path : server_folder_find(data, PROGRAM), &err);
    } else if (strcmp(action, "export") == 0 && path) {
        ok = export(path, as_json, &err);
    } else if (strcmp(action, "import") == 0 && path) {
        ok = import(path, data, &err);
    } else {
        options_refuse(PROGRAM, "expected %s", usage.operand_name);
    }
    free((void *)operands.items);
    return program_status(ok, &err);
}
