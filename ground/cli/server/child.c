#include "ground/cli/server/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/log.h"
#include "core/base/loop.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"

enum {
    FIRST_RESTART_DELAY_MS = 100,
    MAX_RESTART_DELAY_MS = 5000,
    HEALTHY_AFTER_MS = 3000,
    STOP_GRACE_MS = 10000,
    STOP_POLL_US = 2000,
    EXIT_CANNOT_RUN = 127,
};

static void add_argument(struct child *child, char *argument)
{
    child->argv =
        memory_grow(child->argv, &child->argv_capacity, child->argc + 2, sizeof *child->argv);
    child->argv[child->argc++] = argument;
    child->argv[child->argc] = NULL;
}

void child_argument(struct child *child, const char *argument)
{
    add_argument(child, text_format("%s", argument));
}

void child_option(struct child *child, const char *option, const char *format, ...)
{
    va_list arguments;

    child_argument(child, option);
    va_start(arguments, format);
    add_argument(child, text_format_list(format, arguments));
    va_end(arguments);
}

struct child *child_new(const char *name, const char *program, bool shares_output)
{
    struct child *child = memory_new(1, sizeof *child);

    child->name = text_format("%s", name);
    child->shares_output = shares_output;
    child->stop_grace_ms = STOP_GRACE_MS;
    child_argument(child, program);
    return child;
}

void child_use_own_folder(struct child *child)
{
    child->has_own_folder = true;
}

static char *log_path(const struct child *child)
{
    return text_format(DATA_LOG "/%s.log", child->name);
}

static char *pid_path(const struct child *child)
{
    return text_format(DATA_RUN "/%s.pid", child->name);
}

static _Noreturn void exec_child(const struct child *child, int log_fd, pid_t parent)
{
    /* In its own process group, the child does not get Ctrl-C, so we choose the order in which
     * children stop. */
    setpgid(0, 0);
    signal(SIGTERM, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent) {
        _exit(EXIT_FAILURE);
    }
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(log_fd, STDOUT_FILENO);
    dup2(log_fd, STDERR_FILENO);
    if (!child->has_own_folder || chdir(child->name) == 0) {
        execvp(child->argv[0], child->argv);
    }
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", child->argv[0], strerror(errno));
    _exit(EXIT_CANNOT_RUN);
}

static bool write_pid(const struct child *child, struct error *err)
{
    char *path = pid_path(child);
    char *text = text_format("%d\n", child->pid);
    bool ok = file_replace(path, text, err);

    free(text);
    free(path);
    return ok;
}

bool child_start(struct child *child, struct error *err)
{
    char *path = log_path(child);
    int log_fd = child->shares_output ? fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)
                                      : open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);

    free(path);
    if (log_fd < 0) {
        return FAIL_ERRNO(err, "cannot open the log of %s", child->name);
    }
    child->log_start = lseek(log_fd, 0, SEEK_END);
    child->started_ms = monotonic_ms();

    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid == 0) {
        exec_child(child, log_fd, parent);
    }
    if (pid < 0) {
        error_set_errno(err, "cannot start %s", child->name);
    }
    close(log_fd);
    child->pid = pid > 0 ? pid : 0;
    return pid > 0 && write_pid(child, err);
}

/* Returns true if the child has ended since the last call. `how` is then a phrase such as "exit
 * status 1". */
static bool reap(struct child *child, char how[static 64])
{
    siginfo_t end = { 0 };

    if (!child->pid || waitid(P_PID, (id_t)child->pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0 ||
        end.si_pid == 0) {
        return false;
    }
    /* Kill the whole group, because nginx's workers outlive a killed master and keep its port. The
     * id cannot be reused before waitpid, so no other process is hit. */
    kill(-child->pid, SIGKILL);
    waitpid(child->pid, NULL, 0);
    child->pid = 0;
    snprintf(how, 64, "%s %d", end.si_code == CLD_EXITED ? "exit status" : "signal", end.si_status);

    char *path = pid_path(child);
    unlink(path);
    free(path);
    return true;
}

bool child_has_ended(struct child *child)
{
    char how[64];

    return !child->pid || reap(child, how);
}

static void print_latest_log(const struct child *child)
{
    char *path = log_path(child);
    FILE *log = child->shares_output ? NULL : fopen(path, "re");
    char line[1024];

    if (log) {
        fseeko(log, child->log_start, SEEK_SET);
        while (fgets(line, sizeof line, log)) {
            fputs(line, stderr);
        }
        fclose(log);
    }
    free(path);
}

bool child_check_running(struct child *child, struct error *err)
{
    char how[64];

    if (!reap(child, how)) {
        return true;
    }
    print_latest_log(child);
    return FAIL(err, ERROR_INTERNAL, "start_failed", "%s did not start (%s)", child->name, how);
}

static void schedule_restart(struct child *child, int64_t now_ms)
{
    bool was_healthy = now_ms - child->started_ms >= HEALTHY_AFTER_MS;
    int64_t delay_ms = was_healthy ? 0 : 2 * child->restart_delay_ms;

    delay_ms = delay_ms < FIRST_RESTART_DELAY_MS ? FIRST_RESTART_DELAY_MS : delay_ms;
    delay_ms = delay_ms > MAX_RESTART_DELAY_MS ? MAX_RESTART_DELAY_MS : delay_ms;
    child->restart_delay_ms = delay_ms;
    child->restart_ms = now_ms + delay_ms;
}

void child_restart_if_ended(struct child *child, int64_t now_ms)
{
    struct error err;
    char how[64];

    if (reap(child, how)) {
        log_warning("%s ended (%s) and will be restarted; its log says why", child->name, how);
        child->restart_count++;
        schedule_restart(child, now_ms);
    }
    if (!child->pid && now_ms >= child->restart_ms && !child_start(child, &err)) {
        log_error("%s", err.message);
        schedule_restart(child, now_ms);
    }
}

void child_stop(struct child *child)
{
    int64_t deadline_ms = monotonic_ms() + child->stop_grace_ms;
    char how[64];

    if (child->pid) {
        kill(child->pid, SIGTERM);
    }
    while (child->pid && !reap(child, how)) {
        if (monotonic_ms() >= deadline_ms) {
            log_warning("%s did not stop, and is killed", child->name);
            kill(child->pid, SIGKILL);
            deadline_ms = INT64_MAX;
        }
        loop_wait(NULL, 0, STOP_POLL_US);
    }
}

void child_free(struct child *child)
{
    for (size_t i = 0; i < child->argc; i++) {
        free(child->argv[i]);
    }
    free(child->argv);
    free(child->name);
    free(child);
}
