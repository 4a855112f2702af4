#include "sql/db/condition.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/config/data_folder.h"

#define SEE_MANUAL "see \"Recovering\" in the manual's page on hosting"

static bool is_named(const char *path, const char *name)
{
    return strcmp(basename(path), name) == 0;
}

/* Only the server's own databases get notes, and not a backup's copies or a file of map tiles. */
static bool takes_notes(const char *path)
{
    return strcmp(path, DATA_FLEET_DB) == 0 || strcmp(path, DATA_TELEMETRY_DB) == 0;
}

static bool has_neighbour(const char *path, const char *name)
{
    char *neighbour = text_format("%.*s%s", (int)(basename(path) - path), path, name);
    bool exists = access(neighbour, F_OK) == 0;

    free(neighbour);
    return exists;
}

static void write_note(const char *path, const char *ending)
{
    char *note = text_format("%s%s", path, ending);
    int fd = open(note, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

    if (fd >= 0) {
        close(fd);
    }
    free(note);
}

/* Version 0.1.0 wrote no notes, so other files also count as evidence. Ingest creates fleet.db,
 * then telemetry.db, and then its subscription file. SQLite creates a journal after its database.
 */
bool condition_was_created(const char *path)
{
    if (is_named(path, DATA_FLEET_DB)) {
        return has_neighbour(path, DATA_FLEET_DB CONDITION_CREATED) ||
               has_neighbour(path, DATA_TELEMETRY_DB) || has_neighbour(path, DATA_SUBSCRIPTION) ||
               (has_neighbour(path, DATA_FLEET_DB "-journal") && access(path, F_OK) != 0);
    }
    return is_named(path, DATA_TELEMETRY_DB) &&
           (has_neighbour(path, DATA_TELEMETRY_DB CONDITION_CREATED) ||
            (has_neighbour(path, DATA_SUBSCRIPTION) &&
             !has_neighbour(path, DATA_FLEET_DB CONDITION_CREATED)));
}

void condition_note_created(const char *path)
{
    if (!takes_notes(path)) {
        return;
    }
    /* Once fleet.db has its note, only a note counts as evidence of telemetry.db. The user can
     * therefore give up the history by deleting telemetry.db together with its note. */
    if (condition_was_created(DATA_TELEMETRY_DB)) {
        write_note(DATA_TELEMETRY_DB, CONDITION_CREATED);
    }
    write_note(path, CONDITION_CREATED);
}

bool condition_fail_as_missing(const char *path, const char *state, struct error *err)
{
    return FAIL(err, ERROR_UNAVAILABLE, "database_missing",
                "%s %s, but this data folder has been used. With the server stopped, put the file "
                "back or `bandada restore` a backup. To start again %s",
                path, state,
                is_named(path, DATA_FLEET_DB) ? "with nothing, use a new data folder"
                                              : "with an empty history, delete " DATA_TELEMETRY_DB
                                                "* in the data folder");
}

bool condition_check_present(const char *path, struct error *err)
{
    struct stat status;

    /* The evidence is read first, because another program may be creating the database. */
    if (!condition_was_created(path)) {
        return true;
    }
    if (stat(path, &status) != 0) {
        return errno != ENOENT || condition_fail_as_missing(path, "is missing", err);
    }
    return status.st_size > 0 || condition_fail_as_missing(path, "is empty", err);
}

bool condition_fail_as_damaged(const char *path, const char *detail, struct error *err)
{
    if (!takes_notes(path)) {
        return FAIL(err, ERROR_INTERNAL, "database_damaged", "%s is damaged (%.150s)", path,
                    detail);
    }
    write_note(path, CONDITION_DAMAGED);
    return FAIL(err, ERROR_INTERNAL, "database_damaged", "%s is damaged (%.150s); " SEE_MANUAL,
                path, detail);
}

bool condition_is_damaged(const char *path)
{
    char *note = text_format("%s" CONDITION_DAMAGED, path);
    bool exists = access(note, F_OK) == 0;

    free(note);
    return exists;
}

void condition_note_sound(const char *path)
{
    char *note = text_format("%s" CONDITION_DAMAGED, path);

    unlink(note);
    free(note);
}

bool condition_check(const char *path, struct error *err)
{
    return condition_check_present(path, err) &&
           (!condition_is_damaged(path) ||
            FAIL(err, ERROR_INTERNAL, "database_damaged",
                 "%s is damaged; run `bandada doctor`, and " SEE_MANUAL, path));
}
