#include "core/script/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_CHUNK = 65536 };

static bool write_all(const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = write(STDOUT_FILENO, (const char *)bytes + done, length - done);
        if (count < 0 && errno != EINTR) {
            return false;
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

/* The answer is followed by its length, which tells a whole answer from that of a child that has
 * died while writing. */
static _Noreturn void work_in_child(int fd, script_work *work, const void *context)
{
    struct buffer answer = { 0 };

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Our copies of the parent's sockets must not keep them open. */
    dup2(fd, STDOUT_FILENO);
    closefrom(STDERR_FILENO + 1);

    work(context, &answer);
    bool ok =
        write_all(answer.data, answer.length) && write_all(&answer.length, sizeof answer.length);
    _exit(ok ? EXIT_SUCCESS : EXIT_FAILURE);
}

bool script_process_start(struct script_process *process, script_work *work, const void *context,
                          const char *what, int64_t monotonic_now_ms, struct error *err)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0) {
        return FAIL_ERRNO(err, "cannot start %s", what);
    }
    pid_t child = fork();
    if (child == 0) {
        work_in_child(ends[1], work, context);
    }
    if (child < 0) {
        error_set_errno(err, "cannot start %s", what);
        close(ends[0]);
    } else {
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
        *process = (struct script_process){
            .child = child,
            .fd = ends[0],
            .deadline_ms = monotonic_now_ms + SCRIPT_PROCESS_LIMIT_MS,
        };
    }
    close(ends[1]);
    return child > 0;
}

static bool read_until_end(struct script_process *process)
{
    ssize_t count;

    while ((count = read(process->fd, buffer_reserve(&process->answer, READ_CHUNK), READ_CHUNK)) >
           0) {
        buffer_advance(&process->answer, (size_t)count);
    }
    return count == 0;
}

static bool take_length_off(struct buffer *answer)
{
    size_t length;

    if (answer->length < sizeof length) {
        return false;
    }
    answer->length -= sizeof length;
    memcpy(&length, answer->data + answer->length, sizeof length);
    answer->data[answer->length] = '\0';
    return length == answer->length;
}

enum script_progress script_process_collect(struct script_process *process,
                                            int64_t monotonic_now_ms)
{
    if (read_until_end(process)) {
        return take_length_off(&process->answer) ? SCRIPT_ANSWERED : SCRIPT_DIED;
    }
    return monotonic_now_ms < process->deadline_ms ? SCRIPT_RUNNING : SCRIPT_LATE;
}

void script_process_explain(enum script_progress progress, const char *name, struct error *err)
{
    if (progress == SCRIPT_LATE) {
        error_set(err, ERROR_INVALID, "script_error", "%s.lua: no answer within %d s", name,
                  SCRIPT_PROCESS_LIMIT_MS / 1000);
    } else {
        error_set(err, ERROR_INTERNAL, "script_error", "%s.lua: its process died", name);
    }
}

void script_process_end(struct script_process *process)
{
    if (process->child) {
        kill(process->child, SIGKILL);
        waitpid(process->child, NULL, 0);
        close(process->fd);
    }
    buffer_free(&process->answer);
    *process = SCRIPT_PROCESS_IDLE;
}
