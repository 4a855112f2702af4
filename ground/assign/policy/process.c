#include "ground/assign/policy/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "ground/assign/policy/run.h"

enum { TIME_LIMIT_MS = 15000, READ_CHUNK = 65536 };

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

/* The child writes the raw bytes of the struct plan, followed by its steps and its memory. Only the
 * thread that forked lives on in the child, so the child must not use what another thread may have
 * locked, such as SQLite. glibc makes an exception for malloc. */
static _Noreturn void plan_in_child(int fd, const struct plan_request *request)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Our copies of the ground's sockets must not keep them open. */
    dup2(fd, STDOUT_FILENO);
    closefrom(STDERR_FILENO + 1);

    struct plan plan = policy_run(request);
    bool ok = write_all(&plan, sizeof plan) &&
              write_all(plan.steps, plan.step_count * sizeof *plan.steps) &&
              write_all(plan.memory, plan.memory ? strlen(plan.memory) : 0);
    _exit(ok ? EXIT_SUCCESS : EXIT_FAILURE);
}

bool policy_process_start(struct policy_process *process, const struct plan_request *request,
                          int64_t monotonic_now_ms, struct error *err)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0) {
        return FAIL_ERRNO(err, "cannot start the planner");
    }
    pid_t child = fork();
    if (child == 0) {
        plan_in_child(ends[1], request);
    }
    if (child < 0) {
        error_set_errno(err, "cannot start the planner");
        close(ends[0]);
    } else {
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
        *process = (struct policy_process){
            .child = child,
            .fd = ends[0],
            .mission_id = request->mission_id,
            .deadline_ms = monotonic_now_ms + TIME_LIMIT_MS,
            .policy = text_format("%s", request->policy),
        };
    }
    close(ends[1]);
    return child > 0;
}

void policy_process_cancel(struct policy_process *process)
{
    if (process->child) {
        kill(process->child, SIGKILL);
        waitpid(process->child, NULL, 0);
        close(process->fd);
    }
    free(process->policy);
    buffer_free(&process->answer);
    *process = POLICY_PROCESS_IDLE;
}

static bool read_until_end(struct policy_process *process)
{
    ssize_t count;

    while ((count = read(process->fd, buffer_reserve(&process->answer, READ_CHUNK), READ_CHUNK)) >
           0) {
        buffer_advance(&process->answer, (size_t)count);
    }
    return count == 0;
}

static bool unpack(const struct buffer *answer, struct plan *plan)
{
    if (answer->length < sizeof *plan) {
        return false;
    }
    memcpy(plan, answer->data, sizeof *plan);

    size_t step_bytes = plan->step_count * sizeof *plan->steps;
    if (step_bytes > answer->length - sizeof *plan) {
        return false;
    }
    plan->steps = memory_new(plan->step_count, sizeof *plan->steps);
    memcpy(plan->steps, answer->data + sizeof *plan, step_bytes);

    size_t start = sizeof *plan + step_bytes;
    int memory_bytes = (int)(answer->length - start);
    plan->memory =
        memory_bytes > 0 ? text_format("%.*s", memory_bytes, answer->data + start) : NULL;
    return true;
}

bool policy_process_collect(struct policy_process *process, int64_t monotonic_now_ms,
                            struct plan *plan)
{
    if (!process->child) {
        return false;
    }
    bool ended = read_until_end(process);
    if (!ended && monotonic_now_ms < process->deadline_ms) {
        return false;
    }
    if (!ended) {
        *plan = (struct plan){ .failed = true };
        error_set(&plan->fault, ERROR_INVALID, "script_error", "%s.lua: no answer within %d s",
                  process->policy, TIME_LIMIT_MS / 1000);
    } else if (!unpack(&process->answer, plan)) {
        *plan = (struct plan){ .failed = true };
        error_set(&plan->fault, ERROR_INTERNAL, "script_error", "%s.lua: its process died",
                  process->policy);
    }
    policy_process_cancel(process);
    return true;
}
