#include "ground/cli/shared/run_program.h"

#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

bool run_program(const char *const *arguments, int input, int output, struct error *err)
{
    posix_spawn_file_actions_t actions;
    pid_t child;
    int status = -1;

    posix_spawn_file_actions_init(&actions);
    if (input >= 0) {
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    }
    if (output >= 0) {
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    }
    errno = posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (errno) {
        return FAIL_ERRNO(err, "cannot run %s", arguments[0]);
    }
    waitpid(child, &status, 0);
    return status == 0 || FAIL(err, ERROR_INTERNAL, "helper_failed", "%s failed", arguments[0]);
}
