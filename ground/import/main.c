/* bandada-import: stores the file of a POST /mission/import, and prints the reply. The API server
 * starts it in the data folder, so that a long import runs at low priority, and a bad file cannot
 * harm the server. */
#include "core/base/fields.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/config/options.h"
#include "core/import/file_type.h"
#include "core/ipc/program_call.h"
#include "ground/import/importer.h"

enum { MAX_INPUT_BYTES = 64 << 10 };

#define UPLOAD_PATH "/proc/self/fd/3"
_Static_assert(PROGRAM_FIRST_FILE == 3, "UPLOAD_PATH names that descriptor");

static json_t *reply_of(const struct file_type *type, const struct import_summary *summary)
{
    return json_pack("{s:o*, s:s, s:I, s:I, s:I, s:o*}", "missionId",
                     json_integer_unless_zero(summary->mission_id), "format", type->format,
                     "stored", (json_int_t)summary->stored, "duplicates",
                     (json_int_t)summary->duplicates, "skippedBytes",
                     (json_int_t)summary->skipped_bytes, "assumedDroneId",
                     json_integer_unless_zero(summary->assumed_drone_id));
}

static json_t *import(const json_t *input, struct recording *file, struct error *err)
{
    const struct file_type *type = file_type_for(json_text_at(input, "name"), file, USE_AS_FLIGHT);
    char name[FIELD_NAME_BYTES + 1];
    const struct import_options options = { name, json_integer_at(input, "droneId") };
    struct import_summary summary;
    struct error why;

    if (!type->read) {
        error_set(
            err, ERROR_INVALID, "not_a_flight_log",
            "this is %s. The logs that Bandada reads are " FLIGHT_LOG_FORMATS "%s",
            type->kind == FILE_SITE ? "neither a flight log nor a mission's export" : type->title,
            type->kind == FILE_OTHER_RECORD ? "" : "; import a site or a model in the Site view");
        return NULL;
    }
    text_copy(name, sizeof name,
              *json_text_at(input, "name") ? json_text_at(input, "name") : type->title);
    file->start_ms = json_integer_at(input, "start");

    struct staging *lists = staging_open(err);
    bool ok = lists &&
              (importer_check(file, type->read, &options, lists, &why) ||
               FAIL(err, why.kind, why.code, "%s: %s", type->title, why.message)) &&
              data_folder_await("import", err) &&
              importer_load(file, type->read, lists, &summary, err);
    staging_close(lists);
    return ok ? reply_of(type, &summary) : NULL;
}

int main(int argc, char **argv)
{
    const struct program_usage usage = {
        "bandada-import",
        "Stores a flight log that has been sent to the API. Use `bandada import` instead.",
        .rows = NULL,
    };
    struct recording file = { .is_mapped = true };
    struct error err;

    options_parse(&usage, argc, argv);

    json_t *input = program_read_input(MAX_INPUT_BYTES, &err);
    json_t *reply = input && file_map(UPLOAD_PATH, &file.bytes, &file.length, &err)
                        ? import(input, &file, &err)
                        : NULL;

    json_decref(input);
    json_decref(file.mission);
    return program_status(program_print_reply(reply, &err), &err);
}
