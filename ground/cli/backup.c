/* bandada backup and restore. A backup is a tar file, so it can be read without us. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/mesh/key.h"
#include "ground/cli/broker_files.h"
#include "ground/cli/commands.h"
#include "ground/cli/helper.h"
#include "ground/cli/running.h"
#include "sql/snapshot.h"

#define STAGE DATA_RUN "/stage"

/* The databases come last: a file that is cut short lacks one. */
static const char *const COPIED[] = { SETTINGS_FILE,   DATA_LUA,      MESH_KEY_FILE,
                                      DATA_BROKER_KEY, BROKER_EXTRAS, DATA_CLOCK };
static const char *const DATABASES[] = { DATA_TELEMETRY_DB, DATA_FLEET_DB };
static const char *const JOURNALS[] = { DATA_TELEMETRY_DB "-wal", DATA_TELEMETRY_DB "-shm",
                                        DATA_FLEET_DB "-journal" };

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static bool set_stage(struct error *err)
{
    return data_folder_enter(".", err) && data_folder_claim("bandada-backup", err) &&
           (!exists(STAGE) || file_remove_folder(STAGE, err)) &&
           file_make_private_folder(STAGE, err);
}

static void clear_stage(void)
{
    struct error err;

    file_remove_folder(STAGE, &err); /* or else the next one does */
}

static bool pack(int output, struct error *err)
{
    const char *arguments[COUNT_OF(COPIED) + COUNT_OF(DATABASES) + 6] = { "tar", "--create",
                                                                          "--dereference",
                                                                          "--file=-" };
    size_t count = 4;

    for (size_t i = 0; i < COUNT_OF(COPIED); i++) {
        if (exists(COPIED[i])) {
            arguments[count++] = COPIED[i];
        }
    }
    arguments[count++] = "--directory=" STAGE;
    if (exists(STAGE "/" DATA_TELEMETRY_DB)) {
        arguments[count++] = DATA_TELEMETRY_DB;
    }
    arguments[count] = DATA_FLEET_DB;
    return helper_run(arguments, -1, output, err) &&
           (fsync(output) == 0 || errno == EINVAL || FAIL_ERRNO(err, "cannot write the backup"));
}

static bool back_up(int output, struct error *err)
{
    if (!exists(DATA_FLEET_DB)) {
        return FAIL(err, ERROR_NOT_FOUND, "no_data", "that data folder has no " DATA_FLEET_DB);
    }
    if (!set_stage(err)) {
        return false;
    }
    bool ok = snapshot_take(STAGE, err) && pack(output, err);
    clear_stage();
    return ok;
}

int command_backup(int argc, char **argv)
{
    const char *data = NULL;
    const char *path = NULL;
    const struct option_row row = RUNNING_DATA_OPTION(data);
    const struct program_usage usage = {
        "bandada backup",
        "Copies the databases, scripts, settings and keys into a new tar file, or to standard\n"
        "output for -. The server may be running. The data folder needs room for a second copy.",
        &row,
        1,
        "FILE",
        .operand = &path,
    };
    struct error err;

    options_parse(&usage, argc, argv);
    data = running_folder(data, usage.name);

    bool is_piped = strcmp(path, "-") == 0;
    int here = open(".", O_PATH | O_CLOEXEC);
    int output = is_piped ? STDOUT_FILENO : -1;
    bool ok =
        (access(data, X_OK) == 0 || FAIL_ERRNO(&err, "cannot enter %s", data)) &&
        (is_piped || (output = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) >= 0 ||
         FAIL_ERRNO(&err, "cannot create %s", path));
    if (ok) {
        running_enter(data, usage.name);
        ok = back_up(output, &err);
    }
    /* As the folder's owner we may be unable to remove it, but can still empty it. */
    if (!ok && !is_piped && output >= 0 && ftruncate(output, 0) == 0) {
        unlinkat(here, path, 0);
    }
    return program_status(ok, &err);
}

/* If there is such a thing in `from`. */
static bool move(const char *name, const char *from, const char *to, struct error *err)
{
    char *source = text_format("%s/%s", from, name);
    char *target = text_format("%s/%s", to, name);
    bool ok = !exists(source) ||
              (file_make_private_folder(to, err) &&
               (rename(source, target) == 0 || FAIL_ERRNO(err, "cannot move %s", source)));

    free(target);
    free(source);
    return ok;
}

static bool swap(const char *const *names, size_t count, const char *aside, struct error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        ok = move(names[i], ".", aside, err) && move(names[i], STAGE, ".", err);
    }
    return ok;
}

/* Settings that are there already were written for this machine, and may be the package's link. */
static bool restore_settings(struct error *err)
{
    if (!exists(SETTINGS_FILE) || !exists(STAGE "/" SETTINGS_FILE)) {
        return move(SETTINGS_FILE, STAGE, ".", err);
    }
    printf("Your " SETTINGS_FILE " is kept. The backup's is beside it, as " SETTINGS_FILE
           ".restored.\n");
    return rename(STAGE "/" SETTINGS_FILE, SETTINGS_FILE ".restored") == 0 ||
           FAIL_ERRNO(err, "cannot restore the settings");
}

static bool claim_all(struct error *err)
{
    static const char *const programs[] = { "bandada", "bandada-ingest", "bandada-ground",
                                            "bandada-fcgi" };

    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        if (!data_folder_claim(programs[i], err)) {
            return FAIL(err, ERROR_CONFLICT, "data_busy",
                        "%s is running on this data folder: stop the server first", programs[i]);
        }
    }
    return true;
}

static bool unpack(int input, const char *path, struct error *err)
{
    static const char *const arguments[] = {
        "tar", "--extract", "--no-same-owner", "--file=-", ("--directory=" STAGE), NULL
    };
    struct error why;

    return (helper_run(arguments, input, -1, &why) && snapshot_prepare(STAGE, &why)) ||
           FAIL(err, why.kind, why.code, "%s cannot be restored, and nothing has changed: %s", path,
                why.message);
}

static bool restore(int input, const char *path, struct error *err)
{
    char aside[64];

    if (!set_stage(err)) {
        return false;
    }
    strftime(aside, sizeof aside, "replaced-%Y%m%dT%H%M%SZ", gmtime(&(time_t){ time(NULL) }));
    bool ok = (!exists(aside) ||
               FAIL(err, ERROR_CONFLICT, "exists", "there is a %s already: try again", aside)) &&
              claim_all(err) && unpack(input, path, err) && restore_settings(err) &&
              swap(JOURNALS, COUNT_OF(JOURNALS), aside, err) &&
              swap(DATABASES, COUNT_OF(DATABASES), aside, err) &&
              swap(COPIED + 1, COUNT_OF(COPIED) - 1, aside, err);
    clear_stage();
    if (exists(aside)) {
        printf("What was in the data folder is now in its %s.\n", aside);
    }
    return ok;
}

int command_restore(int argc, char **argv)
{
    const char *data = NULL;
    const char *path = NULL;
    const struct option_row row = RUNNING_DATA_OPTION(data);
    const struct program_usage usage = {
        "bandada restore",
        "Brings back a backup, or one on standard input for -, with the server stopped. What it\n"
        "replaces is moved aside.",
        &row,
        1,
        "FILE",
        .operand = &path,
    };
    struct error err;

    options_parse(&usage, argc, argv);

    int input = strcmp(path, "-") == 0 ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    bool ok = (input >= 0 || FAIL_ERRNO(&err, "cannot open %s", path)) &&
              (!data || file_make_private_folder(data, &err));
    if (ok) {
        running_enter(data, usage.name);
        ok = restore(input, path, &err);
    }
    if (ok) {
        running_audit(ok, &err);
        printf("Restored. Missions that were under way are paused, and vehicles wait to be "
               "released.\n");
    }
    return program_status(ok, &err);
}
