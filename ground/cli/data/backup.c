/* `bandada backup` and `bandada restore`. A backup is a tar.gz, so it can be read without Bandada,
 * and gzip's checksum shows whether it is damaged. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/mesh/key.h"
#include "ground/cli/server/broker_files.h"
#include "ground/cli/shared/cli_audit.h"
#include "ground/cli/shared/commands.h"
#include "ground/cli/shared/run_program.h"
#include "ground/cli/shared/server_folder.h"
#include "sql/db/backup.h"
#include "sql/db/condition.h"

#define STAGING DATA_RUN "/stage"

#define PLAIN_FILES DATA_LUA, MESH_KEY_FILE, BROKER_EXTRAS, DATA_CLOCK
#define DATABASES                                                                                  \
    DATA_TELEMETRY_DB, DATA_TELEMETRY_DB "-wal", DATA_TELEMETRY_DB "-shm", DATA_FLEET_DB,          \
        DATA_FLEET_DB "-journal"

static const char *const COPIED[] = { SETTINGS_FILE, DATA_BROKER_KEY, PLAIN_FILES };
static const char *const REPLACED[] = { PLAIN_FILES, DATA_COMMAND_LOG, DATABASES,
                                        DATA_FLEET_DB CONDITION_DAMAGED,
                                        DATA_TELEMETRY_DB CONDITION_DAMAGED };

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static bool create_staging(struct error *err)
{
    umask(S_IRWXG | S_IRWXO);
    return data_folder_enter(".", err) && data_folder_claim("bandada-backup", err) &&
           (!exists(STAGING) || file_remove_folder(STAGING, err)) &&
           file_make_private_folder(STAGING, err);
}

static void remove_staging(void)
{
    struct error err;

    file_remove_folder(STAGING, &err); /* if this fails, the next run removes the folder */
}

static bool pack(int output, struct error *err)
{
    const char *arguments[COUNT_OF(COPIED) + 9] = {
        "tar", "--create", "--dereference", "--use-compress-program=gzip --fast", "--file=-",
    };
    size_t count = 5;

    for (size_t i = 0; i < COUNT_OF(COPIED); i++) {
        if (exists(COPIED[i])) {
            arguments[count++] = COPIED[i];
        }
    }
    arguments[count++] = "--directory=" STAGING;
    if (exists(STAGING "/" DATA_TELEMETRY_DB)) {
        arguments[count++] = DATA_TELEMETRY_DB;
    }
    arguments[count] = DATA_FLEET_DB;
    return run_program(arguments, -1, output, err) &&
           (fsync(output) == 0 || errno == EINVAL || FAIL_ERRNO(err, "cannot write the backup"));
}

/* Reads the archive back from the disk, and compares its databases with the checked copies. gzip's
 * checksum covers the other files. */
static bool check_archive(int archive, struct error *err)
{
    const char *const arguments[] = {
        "tar",
        "--compare",
        "--gzip",
        "--file=-",
        ("--directory=" STAGING),
        DATA_FLEET_DB,
        exists(STAGING "/" DATA_TELEMETRY_DB) ? DATA_TELEMETRY_DB : NULL,
        NULL,
    };

    posix_fadvise(archive, 0, 0, POSIX_FADV_DONTNEED);
    return (lseek(archive, 0, SEEK_SET) == 0 && run_program(arguments, archive, -1, err)) ||
           FAIL(err, ERROR_UNAVAILABLE, "disk_error",
                "the file does not read back as it was written");
}

/* Refuses a backup that would fill the server's disk. */
static bool check_disk_space(struct error *err)
{
    enum { SPARE_MB = 50 };
    static const char *const files[] = { DATABASES };
    uintmax_t needed_mb = SPARE_MB;
    struct statvfs disk;
    struct stat status;

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        needed_mb += stat(files[i], &status) == 0 ? (uintmax_t)status.st_size >> 20 : 0;
    }
    return statvfs(".", &disk) != 0 || (disk.f_bavail * disk.f_frsize) >> 20 >= needed_mb ||
           FAIL(err, ERROR_UNAVAILABLE, "disk_full",
                "a backup needs %ju MB free in the data folder", needed_mb);
}

static bool back_up(int output, struct error *err)
{
    struct error why;

    if (!condition_check_present(DATA_FLEET_DB, err)) {
        return false;
    }
    if (!exists(DATA_FLEET_DB)) {
        return FAIL(err, ERROR_NOT_FOUND, "no_data", "that data folder has no " DATA_FLEET_DB);
    }
    if (!create_staging(err)) {
        return false;
    }
    bool ok = check_disk_space(&why) && backup_copy_databases(STAGING, &why) &&
              pack(output, &why) && (output == STDOUT_FILENO || check_archive(output, &why));
    remove_staging();
    return ok || FAIL(err, why.kind, why.code, "no backup was made: %s", why.message);
}

/* The backup runs in a child process, which becomes the data folder's owner. The parent keeps its
 * own rights, which it may need to remove the output file after a failure. */
static bool back_up_as_owner(const char *data, const char *program, int output)
{
    struct error err;
    int status = -1;
    pid_t child = fork();

    if (child == 0) {
        server_folder_enter(data, program);
        exit(program_status(back_up(output, &err), &err));
    }
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/* Sets errno if it returns false. */
static bool is_unused(const char *path)
{
    struct stat existing;

    errno = EEXIST;
    return lstat(path, &existing) != 0;
}

/* Never replaces a file. NFS and many FUSE file systems refuse the flag for that, so there the name
 * is checked just before the rename. */
static bool give_final_name(const char *draft, const char *path, struct error *err)
{
    if (renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) != 0 &&
        (errno != EINVAL || !is_unused(path) || rename(draft, path) != 0)) {
        return FAIL_ERRNO(err, "cannot create %s", path);
    }
    char *copy = text_format("%s", path);
    int folder = open(dirname(copy), O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    free(copy);
    return true;
}

/* The file gets its name only once it has been checked, so not even a backup that is killed leaves
 * something that looks whole. Returns the exit status. */
static int back_up_to_file(const char *data, const char *program, const char *path)
{
    char draft[PATH_MAX + sizeof ".unfinished-XXXXXX"];
    struct error err;

    snprintf(draft, sizeof draft, "%s.unfinished-XXXXXX", path);
    int output = is_unused(path) ? mkostemp(draft, O_CLOEXEC) : -1;
    if (output < 0) {
        return program_status(FAIL_ERRNO(&err, "cannot create %s", path), &err);
    }
    int status = back_up_as_owner(data, program, output)
                     ? program_status(give_final_name(draft, path, &err), &err)
                     : EXIT_FAILURE;
    close(output);
    unlink(draft);
    return status;
}

int command_backup(int argc, char **argv)
{
    const char *data = NULL;
    const char *path = NULL;
    const struct option_row row = SERVER_FOLDER_OPTION(data);
    const struct program_usage usage = {
        "bandada backup",
        "Copies the databases, scripts, settings and keys into a new tar.gz. If FILE is -, it "
        "goes\n"
        "to standard output. The server may be running. The data folder needs enough free space\n"
        "for a second copy of the databases.",
        &row,
        1,
        "FILE",
        .operand = &path,
    };
    struct error err;

    options_parse(&usage, argc, argv);
    data = server_folder_find(data, usage.name);
    if (access(data, X_OK) != 0) {
        return program_status(FAIL_ERRNO(&err, "cannot enter %s", data), &err);
    }
    if (strcmp(path, "-") != 0) {
        return back_up_to_file(data, usage.name, path);
    }
    return back_up_as_owner(data, usage.name, STDOUT_FILENO) ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Does nothing if `from` has no file of that name. */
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

static bool move_all(const char *from, const char *to, struct error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < COUNT_OF(REPLACED); i++) {
        ok = move(REPLACED[i], from, to, err);
    }
    return ok;
}

static bool set_aside(const char *aside, struct error *err)
{
    struct error why;

    if (move_all(".", aside, &why)) {
        return true;
    }
    if (move_all(aside, ".", err)) {
        rmdir(aside);
        error_set(err, why.kind, why.code, "nothing has changed: %s", why.message);
    }
    return false;
}

/* Existing settings are kept, because they were written for this machine, and the file may be a
 * link that the package installed. */
static bool restore_settings(struct error *err)
{
    if (!exists(SETTINGS_FILE) || !exists(STAGING "/" SETTINGS_FILE)) {
        return move(SETTINGS_FILE, STAGING, ".", err);
    }
    printf("Your " SETTINGS_FILE " is kept. The backup's is beside it, as " SETTINGS_FILE
           ".restored.\n");
    return rename(STAGING "/" SETTINGS_FILE, SETTINGS_FILE ".restored") == 0 ||
           FAIL_ERRNO(err, "cannot restore the settings");
}

static bool lock_out_programs(struct error *err)
{
    static const char *const programs[] = { "bandada", "bandada-ingest", "bandada-ground",
                                            "bandada-field", "bandada-fcgi" };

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
        "tar", "--extract", "--gzip", "--no-same-owner", "--file=-", ("--directory=" STAGING), NULL
    };
    struct error why;

    return (run_program(arguments, input, -1, &why) && backup_prepare_restore(STAGING, &why)) ||
           FAIL(err, why.kind, why.code, "%s cannot be restored, and nothing has changed: %s", path,
                why.message);
}

static bool restore(int input, const char *path, struct error *err)
{
    char aside[64];

    if (!create_staging(err)) {
        return false;
    }
    strftime(aside, sizeof aside, "replaced-%Y%m%dT%H%M%SZ", gmtime(&(time_t){ time(NULL) }));
    /* An existing broker key is kept, because it names the session for which this machine's broker
     * has queued messages. */
    bool ok = (!exists(aside) ||
               FAIL(err, ERROR_CONFLICT, "exists", "there is a %s already: try again", aside)) &&
              lock_out_programs(err) && unpack(input, path, err) && set_aside(aside, err) &&
              move_all(STAGING, ".", err) &&
              (exists(DATA_BROKER_KEY) || move(DATA_BROKER_KEY, STAGING, ".", err)) &&
              restore_settings(err);
    remove_staging();
    if (ok && exists(aside)) {
        printf("The replaced files are in the data folder, under %s.\n", aside);
    }
    return ok;
}

int command_restore(int argc, char **argv)
{
    const char *data = NULL;
    const char *path = NULL;
    const struct option_row row = SERVER_FOLDER_OPTION(data);
    const struct program_usage usage = {
        "bandada restore",
        "Restores a backup. If FILE is -, it is read from standard input. Stop the server first.\n"
        "The files that are replaced are kept in a subfolder of the data folder.",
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
        server_folder_enter(data, usage.name);
        ok = restore(input, path, &err);
    }
    if (ok) {
        cli_audit_record(ok, &err);
        printf("Restored. Missions that were under way are paused, and vehicles wait to be "
               "released.\nUsers, passwords and tokens are as they were in the backup: remove any "
               "that you have removed since.\n");
    }
    return program_status(ok, &err);
}
