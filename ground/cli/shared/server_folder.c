#include "ground/cli/shared/server_folder.h"

#include <glob.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/config/options.h"

/* Each of our programs makes its data folder its working directory, so /proc shows the folder. */
static bool is_our_server(const char *process, char folder[PATH_MAX])
{
    char *name_file = text_format("%s/comm", process);
    char *link = text_format("%s/cwd", process);
    struct buffer name = { 0 };
    struct stat status;
    struct error err;
    bool matches = stat(process, &status) == 0 && status.st_uid == geteuid() &&
                   file_read(name_file, NAME_MAX, &name, &err) &&
                   text_is_item(name.data, "bandada-ground\n bandada-ingest\n", " ") &&
                   realpath(link, folder);

    buffer_free(&name);
    free(link);
    free(name_file);
    return matches;
}

const char *server_folder_find(const char *given, const char *program)
{
    static char found[PATH_MAX];
    char folder[PATH_MAX];
    glob_t processes;

    if (given) {
        return given;
    }
    glob("/proc/[0-9]*", 0, NULL, &processes);
    for (size_t i = 0; i < processes.gl_pathc; i++) {
        if (!is_our_server(processes.gl_pathv[i], folder)) {
            continue;
        }
        if (*found && strcmp(found, folder) != 0) {
            options_refuse(program, "servers are running in %s and in %s: choose with --data",
                           found, folder);
        }
        memcpy(found, folder, sizeof found);
    }
    globfree(&processes);
    if (!*found && access(DATA_INSTALLED, F_OK) == 0) {
        return DATA_INSTALLED;
    }
    if (!*found) {
        options_refuse(program, "you have no server running: start one, or give --data");
    }
    return found;
}

void server_folder_become_owner(const char *folder)
{
    struct stat status;
    struct error err;

    if (geteuid() != 0 || stat(folder, &status) != 0 || status.st_uid == 0) {
        return;
    }
    const struct passwd *owner = getpwuid(status.st_uid);
    gid_t group = owner ? owner->pw_gid : status.st_gid;
    if ((owner ? initgroups(owner->pw_name, group) : setgroups(0, NULL)) != 0 ||
        setgid(group) != 0 || setuid(status.st_uid) != 0) {
        exit(program_status(FAIL_ERRNO(&err, "cannot become the owner of %s", folder), &err));
    }
}

void server_folder_enter(const char *given, const char *program)
{
    const char *folder = server_folder_find(given, program);
    struct error err;

    if (chdir(folder) != 0) {
        exit(program_status(FAIL_ERRNO(&err, "cannot enter %s", folder), &err));
    }
    server_folder_become_owner(".");
}
