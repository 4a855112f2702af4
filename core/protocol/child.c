#include "core/protocol/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/log.h"

enum { READ_CHUNK = 65536 };

static _Noreturn void answer_in_child(int fd, child_function *function, const void *context)
{
    struct buffer text = { 0 };
    struct error err;
    sigset_t watchdog;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Our copies of the parent's sockets must not keep them open. */
    dup2(fd, STDOUT_FILENO);
    closefrom(STDERR_FILENO + 1);
    log_silence();
    /* A job's thread blocks every signal. */
    sigemptyset(&watchdog);
    sigaddset(&watchdog, SIGVTALRM);
    sigprocmask(SIG_UNBLOCK, &watchdog, NULL);

    json_t *answer = function(context, &err);
    json_append_text(&text, answer ? answer
                                   : json_pack("[i, s, s]", (int)err.kind, err.code, err.message));
    for (size_t done = 0; done < text.length;) {
        ssize_t count = write(STDOUT_FILENO, text.data + done, text.length - done);
        if (count < 0 && errno != EINTR) {
            _exit(EXIT_FAILURE);
        }
        done += count > 0 ? (size_t)count : 0;
    }
    _exit(EXIT_SUCCESS);
}

/* Returns false if the time runs out first. */
static bool read_until_end(int fd, struct buffer *text)
{
    int64_t deadline_ms = monotonic_ms() + CHILD_TIME_LIMIT_MS;

    for (;;) {
        int64_t left_ms = deadline_ms - monotonic_ms();
        int ready = poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, left_ms > 0 ? (int)left_ms : 0);
        if (ready == 0 || (ready < 0 && errno != EINTR)) {
            return false;
        }
        if (ready < 0) {
            continue;
        }
        ssize_t count = read(fd, buffer_reserve(text, READ_CHUNK), READ_CHUNK);
        if (count == 0) {
            return true;
        }
        buffer_advance(text, count > 0 ? (size_t)count : 0);
    }
}

static json_t *unpack(const struct buffer *text, const char *what, struct error *err)
{
    json_t *answer = json_from_text(text->data, text->length, err);
    int kind;
    const char *code;
    const char *message;

    if (json_is_object(answer)) {
        return answer;
    }
    if (answer && json_unpack(answer, "[i, s, s]", &kind, &code, &message) == 0) {
        error_set(err, (enum error_kind)kind, code, "%s", message);
    } else {
        error_set(err, ERROR_INTERNAL, "script_error", "the process for %s died", what);
    }
    json_decref(answer);
    return NULL;
}

json_t *child_call(child_function *function, const void *context, const char *what,
                   struct error *err)
{
    struct buffer text = { 0 };
    json_t *answer = NULL;
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0) {
        error_set_errno(err, "cannot start a process for %s", what);
        return NULL;
    }
    pid_t child = fork();
    if (child == 0) {
        answer_in_child(ends[1], function, context);
    }
    if (child < 0) {
        error_set_errno(err, "cannot start a process for %s", what);
    }
    close(ends[1]);
    if (child > 0) {
        if (read_until_end(ends[0], &text)) {
            answer = unpack(&text, what, err);
        } else {
            error_set(err, ERROR_TOO_LARGE, "too_large", "%s took more than %d s", what,
                      CHILD_TIME_LIMIT_MS / 1000);
            kill(child, SIGKILL);
        }
        waitpid(child, NULL, 0);
    }
    close(ends[0]);
    buffer_free(&text);
    return answer;
}
