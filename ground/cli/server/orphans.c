#include "ground/cli/server/orphans.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/log.h"
#include "core/base/loop.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"

#define LOCK_FILE DATA_RUN "/children.lock"

/* An orphaned broker may be saving a long queue, so it is given time before it is killed. */
enum { KILL_AFTER_MS = 25000, GIVE_UP_AFTER_MS = 30000, EXIT_WAIT_US = 200000, RETRY_US = 10000 };

/* A process that has merely opened the file has no lock in its fdinfo. */
static bool is_locked_descriptor(const char *process, const char *descriptor)
{
    char *path = text_format("%s/fdinfo/%s", process, descriptor);
    struct buffer info = { 0 };
    struct error err;
    bool is_locked = file_read(path, BUFSIZ, &info, &err) && strstr(info.data, "FLOCK") &&
                     strstr(info.data, "WRITE");

    buffer_free(&info);
    free(path);
    return is_locked;
}

/* `process` is a folder in /proc. The link's text is compared first, because stat would wait for
 * ever on a stranger's file at a network disk that has gone. */
static bool holds_lock(const char *process, const struct stat *lock)
{
    char *pattern = text_format("%s/fd/*", process);
    bool holds = false;
    glob_t links = { 0 };

    glob(pattern, GLOB_NOSORT, NULL, &links);
    for (size_t i = 0; !holds && i < links.gl_pathc; i++) {
        const char *link = links.gl_pathv[i];
        char target[4096] = "";
        struct stat status;
        holds = readlink(link, target, sizeof target - 1) > 0 &&
                strcmp(basename(target), basename(LOCK_FILE)) == 0 && stat(link, &status) == 0 &&
                status.st_dev == lock->st_dev && status.st_ino == lock->st_ino &&
                is_locked_descriptor(process, basename(link));
    }
    globfree(&links);
    free(pattern);
    return holds;
}

/* The pidfd is opened before the proof and carries the signal, so the signal cannot reach another
 * process that has been given the same id meanwhile. */
static void signal_if_holder(const char *process, const struct stat *lock, int signal_number)
{
    int64_t pid;
    int pidfd =
        text_to_integer(basename(process), &pid) ? (int)syscall(SYS_pidfd_open, (pid_t)pid, 0) : -1;

    if (pidfd < 0) {
        return;
    }
    if (holds_lock(process, lock)) {
        syscall(SYS_pidfd_send_signal, pidfd, signal_number, NULL, 0);
        syscall(SYS_pidfd_send_signal, pidfd, SIGCONT, NULL, 0);
        loop_wait(&(struct pollfd){ pidfd, POLLIN, 0 }, 1, EXIT_WAIT_US);
    }
    close(pidfd);
}

static void signal_holders(const struct stat *lock, int signal_number)
{
    glob_t processes = { 0 };

    glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &processes);
    for (size_t i = 0; i < processes.gl_pathc; i++) {
        signal_if_holder(processes.gl_pathv[i], lock, signal_number);
    }
    globfree(&processes);
}

bool orphans_end_all(struct error *err)
{
    int fd = open(LOCK_FILE, O_RDWR | O_CREAT, 0600); /* stays open, and is inherited */
    int64_t since_ms = monotonic_ms();
    struct stat lock;

    if (fd < 0 || fstat(fd, &lock) != 0) {
        return FAIL_ERRNO(err, "cannot open " LOCK_FILE);
    }
    for (bool is_first = true; flock(fd, LOCK_EX | LOCK_NB) != 0; is_first = false) {
        if (errno != EWOULDBLOCK) {
            return FAIL_ERRNO(err, "cannot lock " LOCK_FILE);
        }
        int64_t waited_ms = monotonic_ms() - since_ms;
        if (waited_ms > GIVE_UP_AFTER_MS || loop_stopping()) {
            return FAIL(err, ERROR_CONFLICT, "data_busy",
                        "a process of an earlier server cannot be ended; `fuser -v " LOCK_FILE
                        "` in the data folder names it");
        }
        if (is_first) {
            log_warning("ending the processes that an earlier server left in this data folder");
        }
        signal_holders(&lock, waited_ms < KILL_AFTER_MS ? SIGTERM : SIGKILL);
        loop_wait(NULL, 0, RETRY_US);
    }
    return true;
}
