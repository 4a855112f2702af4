#include "core/ipc/program_call.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"

enum { POLL_PERIOD_MS = 10, GRACE_MS = 1000, MAX_REPLY_BYTES = 64 << 20 };

/* A child runs at low priority, so that a runaway script cannot take the CPU from the ground. */
enum { NICENESS = 10 };

/* The child's standard input, output and error are in-memory files. With pipes, either process
 * could block on the other. */
static pid_t start_child(const char *const *arguments, const int files[3])
{
    char *program = file_beside_program(arguments[0]);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t no_signals;
    pid_t child;

    sigemptyset(&no_signals);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &no_signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        posix_spawn_file_actions_adddup2(&actions, files[fd], fd);
    }
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    int failure =
        posix_spawn(&child, program, &actions, &attributes, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    free(program);
    errno = failure;
    return failure ? -1 : child;
}

/* The child is asked first, so that it can remove its temporary files. */
static void end_child(pid_t child)
{
    kill(child, SIGTERM);
    for (int waited_ms = 0; waited_ms < GRACE_MS; waited_ms += POLL_PERIOD_MS) {
        usleep(1000 * POLL_PERIOD_MS);
        if (waitpid(child, NULL, WNOHANG) != 0) {
            return;
        }
    }
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

static bool wait_for_child(const struct program_call *call, pid_t child, struct error *err)
{
    setpriority(PRIO_PROCESS, (id_t)child, NICENESS);
    while (waitpid(child, NULL, call->keep_waiting ? WNOHANG : 0) == 0) {
        if (call->keep_waiting && !call->keep_waiting(call->context, POLL_PERIOD_MS)) {
            end_child(child);
            return FAIL(err, ERROR_TOO_LARGE, "child_stopped", "%s was stopped",
                        call->arguments[0]);
        }
    }
    return true;
}

static bool read_back(int fd, struct buffer *text, struct error *err)
{
    char *path = text_format("/proc/self/fd/%d", fd);
    bool ok = file_read(path, MAX_REPLY_BYTES, text, err);

    free(path);
    return ok;
}

/* If the child printed no JSON, its standard error says why. */
static json_t *read_reply(const struct program_call *call, const int files[3], struct error *err)
{
    char *prefix = text_format("%s: ", call->arguments[0]);
    struct buffer text = { 0 };
    json_t *reply = read_back(files[STDOUT_FILENO], &text, err)
                        ? json_from_text(text.data, text.length, err)
                        : NULL;

    text.length = 0;
    if (!reply && read_back(files[STDERR_FILENO], &text, err)) {
        const char *cause = text.length ? strstr(text.data, prefix) : NULL;
        cause = cause ? cause + strlen(prefix) : "its process died";
        error_set(err, ERROR_INVALID, call->failure_code, "%.*s", (int)strcspn(cause, "\n"), cause);
    }
    buffer_free(&text);
    free(prefix);
    return reply;
}

json_t *program_read_input(size_t limit, struct error *err)
{
    struct buffer text = { 0 };
    json_t *input = file_read("/dev/stdin", limit, &text, err)
                        ? json_from_text(text.data, text.length, err)
                        : NULL;

    buffer_free(&text);
    return input;
}

bool program_print_reply(json_t *reply, struct error *err)
{
    if (!reply) {
        reply = json_pack("{s:o, s:i}", "refusal", json_from_error(err), "kind", (int)err->kind);
    }
    char *printed = json_to_text(reply);
    bool ok = file_print(printed, err);

    free(printed);
    json_decref(reply);
    return ok;
}

static bool check_not_refused(const json_t *reply, struct error *err)
{
    const json_t *refusal = json_object_get(reply, "refusal");

    return !refusal || FAIL(err, (enum error_kind)json_integer_at(reply, "kind"),
                            json_text_at(refusal, "code"), "%s", json_text_at(refusal, "message"));
}

json_t *program_call(const struct program_call *call, const json_t *input, struct error *err)
{
    int files[3];
    json_t *reply = NULL;

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        files[i] = memfd_create("child", MFD_CLOEXEC);
    }
    pid_t child = json_dumpfd(input, files[STDIN_FILENO], JSON_COMPACT | JSON_ENCODE_ANY) == 0
                      ? start_child(call->arguments, files)
                      : -1;
    if (child < 0) {
        error_set_errno(err, "cannot start %s", call->arguments[0]);
    } else if (wait_for_child(call, child, err)) {
        reply = read_reply(call, files, err);
    }
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        close(files[i]);
    }
    return json_keep_if(check_not_refused(reply, err), reply);
}
