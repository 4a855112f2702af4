#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/clock.h"
#include "core/base/data_folder.h"
#include "core/base/fields.h"
#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "ground/cli/commands.h"
#include "ground/cli/importer.h"
#include "ground/cli/probes.h"
#include "ground/cli/server.h"

static recording_reader *reader_for(const char *path, struct error *err)
{
    const char *ending = strrchr(path, '.');

    if (ending && strcasecmp(ending, ".tlog") == 0) {
        return recording_read_tlog;
    }
    if (ending && strcasecmp(ending, ".json") == 0) {
        return recording_read_export;
    }
    error_set(err, ERROR_INVALID, "unknown_format",
              "its name must end in .tlog, for a recorded flight, or .json, for an export");
    return NULL;
}

/* Only ingest writes samples, so without a running server we start one for the occasion. */
static bool ensure_ingest(struct server *server, struct error *err)
{
    if (probe_socket(DATA_INGEST_SOCKET)) {
        return true;
    }
    struct child *ingest = server_add_program(server, "import", "bandada-ingest");
    child_option(ingest, "--data", ".");
    child_argument(ingest, "--offline");

    bool ok = file_make_folder(DATA_LOG, err) && child_start(ingest, err);
    for (int64_t since_ms = monotonic_ms(); ok && !probe_daemon(&CONTROL_INGEST);) {
        ok = server_keep_waiting(server, "bandada-ingest", since_ms, err);
    }
    return ok;
}

static bool check_file(const char *path, recording_reader **read, struct recording *recording,
                       int64_t drone_id, struct error *err)
{
    char name[FIELD_NAME_BYTES + 1];
    const struct import_options options = { name, drone_id };
    struct error why;

    text_copy(name, sizeof name, basename(path));
    return file_map(path, &recording->bytes, &recording->length, err) &&
           (((*read = reader_for(path, &why)) &&
             importer_check(recording, *read, &options, &why)) ||
            FAIL(err, why.kind, why.code, "%s: %s", path, why.message));
}

int command_import(int argc, char **argv)
{
    struct server server = server_defaults();
    const char *path = NULL;
    int64_t drone_id = 0;
    const struct option_row rows[] = {
        settings_flag(&server.settings, "data"),
        { "drone", OPTION_INTEGER, &drone_id, "ID",
          "whose flight it is (default its MAVLink system id)", .min = 1, .max = (double)ID_MAX },
    };
    const struct program_usage usage = {
        "bandada import",
        "Loads a recorded flight (.tlog) or an export (.json), with or without a running server.",
        .rows = rows,
        .row_count = COUNT_OF(rows),
        .operand_name = "FILE",
        .operand = &path,
    };
    struct recording recording = { 0 };
    recording_reader *read;
    struct error err;

    settings_parse(&server.settings, &usage, argc, argv);
    bool ok = check_file(path, &read, &recording, drone_id, &err) &&
              data_folder_enter(server.settings.data, &err) && ensure_ingest(&server, &err) &&
              importer_load(&recording, read, &err);
    json_decref(recording.mission);
    return server_finish(&server, ok, &err);
}
