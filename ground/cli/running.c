#include "ground/cli/running.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/options.h"
#include "core/base/text.h"

/* Each of our programs makes its data folder the working directory. */
static bool is_our_ground(const char *process, char folder[PATH_MAX])
{
    char *name_file = text_format("%s/comm", process);
    char *link = text_format("%s/cwd", process);
    struct buffer name = { 0 };
    struct stat status;
    struct error err;
    bool matches = stat(process, &status) == 0 && status.st_uid == geteuid() &&
                   file_read(name_file, NAME_MAX, &name, &err) &&
                   strcmp(name.data, "bandada-ground\n") == 0 && realpath(link, folder);

    buffer_free(&name);
    free(link);
    free(name_file);
    return matches;
}

const char *running_folder(const char *given, const char *program)
{
    static char found[PATH_MAX];
    char folder[PATH_MAX];
    glob_t processes;

    if (given) {
        return given;
    }
    glob("/proc/[0-9]*", 0, NULL, &processes);
    for (size_t i = 0; i < processes.gl_pathc; i++) {
        if (!is_our_ground(processes.gl_pathv[i], folder)) {
            continue;
        }
        if (*found && strcmp(found, folder) != 0) {
            options_refuse(program, "servers are running in %s and in %s: choose with --data",
                           found, folder);
        }
        memcpy(found, folder, sizeof found);
    }
    globfree(&processes);
    if (!*found) {
        options_refuse(program, "you are running no server: start one, or give --data");
    }
    return found;
}

void running_enter(const char *given, const char *program)
{
    const char *folder = running_folder(given, program);
    struct error err;

    if (chdir(folder) != 0) {
        exit(program_status(FAIL_ERRNO(&err, "cannot enter %s", folder), &err));
    }
}
