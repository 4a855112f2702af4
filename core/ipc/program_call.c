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
static pid_t start_child(const struct program_call *call, const int files[3])
{
    const char *const *arguments = call->arguments;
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
    for (size_t i = 0; i < call->file_count; i++) {
        posix_spawn_file_actions_adddup2(&actions, call->files[i], PROGRAM_FIRST_FILE + (int)i);
    }
    posix_spawn_file_actions_addclosefrom_np(&actions, PROGRAM_FIRST_FILE + (int)call->file_count);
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

/* For a child that has printed no reply. Its standard error says why. */
static void explain_silence(const struct program_call *call, int error_file, struct error *err)
{
    char *prefix = text_format("%s: ", call->arguments[0]);
    struct buffer text = { 0 };

    if (read_back(error_file, &text, err)) {
        const char *cause = text.length ? strstr(text.data, prefix) : NULL;
        cause = cause ? cause + strlen(prefix) : "its process died";
        error_set(err, ERROR_INVALID, call->failure_code, "%.*s", (int)strcspn(cause, "\n"), cause);
    }
    buffer_free(&text);
    free(prefix);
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

/* Close the files even after a failure. Returns the child, or -1. */
static pid_t start_with_input(const struct program_call *call, const char *input, size_t length,
                              int files[3], struct error *err)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        files[fd] = memfd_create("child", MFD_CLOEXEC);
    }
    pid_t child = write(files[STDIN_FILENO], input, length) == (ssize_t)length
                      ? start_child(call, files)
                      : -1;
    if (child < 0) {
        error_set_errno(err, "cannot start %s", call->arguments[0]);
    }
    return child;
}

static void close_files(const int files[3])
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        close(files[fd]);
    }
}

json_t *program_call(const struct program_call *call, const json_t *input, struct error *err)
{
    /* Unlike json_to_text, this keeps every digit of a number. */
    char *request = memory_require(json_dumps(input, JSON_COMPACT | JSON_ENCODE_ANY));
    struct buffer text = { 0 };
    json_t *reply = NULL;
    int files[3];
    pid_t child = start_with_input(call, request, strlen(request), files, err);

    free(request);
    if (child > 0) {
        setpriority(PRIO_PROCESS, (id_t)child, NICENESS);
    }
    if (child > 0 && wait_for_child(call, child, err) &&
        !(read_back(files[STDOUT_FILENO], &text, err) &&
          (reply = json_from_text(text.data, text.length, err)))) {
        explain_silence(call, files[STDERR_FILENO], err);
    }
    close_files(files);
    buffer_free(&text);
    return json_keep_if(check_not_refused(reply, err), reply);
}

bool program_exchange(const struct program_call *call, const struct buffer *input,
                      struct buffer *output, struct error *err)
{
    int files[3];
    pid_t child = start_with_input(call, input->data, input->length, files, err);
    bool ok = child > 0 && wait_for_child(call, child, err) &&
              read_back(files[STDOUT_FILENO], output, err);

    if (ok && output->length == 0) {
        explain_silence(call, files[STDERR_FILENO], err);
        ok = false;
    }
    close_files(files);
    return ok;
}
