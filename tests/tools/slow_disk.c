/* A library for LD_PRELOAD that gives chosen programs a bad disk or a bad resolver. Tests use it
 * through tests/e2e/support/slow_disk.js.
 *
 * SLOW_DISK_RULES names a file that is read at each call. Each line is "PROGRAM CALL EFFECT":
 *
 *     PROGRAM  a program's name, such as bandada-ground
 *     CALL     sync (fsync and fdatasync), open, allocate (fallocate), link (link and renameat2),
 *              or lookup (getaddrinfo)
 *     EFFECT   a delay in milliseconds, "fail", or "block", which lasts until the line is removed
 *
 * Only host names that end in ".invalid" are affected. They stand for 127.0.0.1, and no query is
 * sent. Each call that meets a rule adds "PROGRAM CALL" to the file that SLOW_DISK_HITS names. */
#undef _FORTIFY_SOURCE /* it would define open */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NO_RULE = 0, FAILS = -1, BLOCKS = -2 };
enum { RECHECK_MS = 20 };

static int open_directly(const char *path, int flags, mode_t mode)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

static int open_named_by(const char *variable, int flags)
{
    const char *path = getenv(variable);

    return path ? open_directly(path, flags | O_CLOEXEC, 0666) : -1;
}

/* Returns a delay in milliseconds, or NO_RULE, FAILS or BLOCKS. */
static int find_effect(const char *call)
{
    char rules[4096] = "\n";
    char start[128];
    int fd = open_named_by("SLOW_DISK_RULES", O_RDONLY);

    if (fd < 0) {
        return NO_RULE;
    }
    ssize_t length = read(fd, rules + 1, sizeof rules - 2);
    close(fd);
    snprintf(start, sizeof start, "\n%s %s ", program_invocation_short_name, call);

    const char *rule = length > 0 ? strstr(rules, start) : NULL;
    if (!rule) {
        return NO_RULE;
    }
    const char *effect = rule + strlen(start);
    if (strncmp(effect, "block", strlen("block")) == 0) {
        return BLOCKS;
    }
    return strncmp(effect, "fail", strlen("fail")) == 0 ? FAILS : (int)strtol(effect, NULL, 10);
}

static void note_hit(const char *call)
{
    int fd = open_named_by("SLOW_DISK_HITS", O_WRONLY | O_CREAT | O_APPEND);

    if (fd >= 0) {
        dprintf(fd, "%s %s\n", program_invocation_short_name, call);
        close(fd);
    }
}

/* Waits as the rules say. Returns false, with errno set, if the call must fail. */
static bool may_proceed(const char *call)
{
    int errno_before = errno;
    int effect = find_effect(call);

    if (effect != NO_RULE) {
        note_hit(call);
    }
    for (; effect == BLOCKS; effect = find_effect(call)) {
        poll(NULL, 0, RECHECK_MS);
    }
    if (effect > 0) {
        poll(NULL, 0, effect);
    }
    errno = effect == FAILS ? EIO : errno_before;
    return effect != FAILS;
}

/* The C library's headers give the parameters reserved names. */
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

int fsync(int fd)
{
    return may_proceed("sync") ? (int)syscall(SYS_fsync, fd) : -1;
}

int fdatasync(int fd)
{
    return may_proceed("sync") ? (int)syscall(SYS_fdatasync, fd) : -1;
}

int open(const char *path, int flags, ...)
{
    bool is_on_no_disk = strncmp(path, "/proc/", strlen("/proc/")) == 0;
    va_list arguments;

    va_start(arguments, flags);
    bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = has_mode ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return (is_on_no_disk || may_proceed("open")) ? open_directly(path, flags, mode) : -1;
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));

/* A failure is that of a disk quota: the part that fitted stays allocated. */
int fallocate(int fd, int mode, off_t offset, off_t length)
{
    __typeof__(fallocate) *real = dlsym(RTLD_NEXT, "fallocate");

    if (may_proceed("allocate")) {
        return real(fd, mode, offset, length);
    }
    real(fd, mode, offset, BUFSIZ);
    errno = EDQUOT;
    return -1;
}

/* These two fail as on a file system that has no hard links, and no flags for a rename. */
int link(const char *from, const char *to)
{
    if (may_proceed("link")) {
        return linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
    }
    errno = EPERM;
    return -1;
}

int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags)
{
    if (may_proceed("link")) {
        return (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, flags);
    }
    errno = EINVAL;
    return -1;
}

int getaddrinfo(const char *host, const char *service, const struct addrinfo *wanted,
                struct addrinfo **found)
{
    __typeof__(getaddrinfo) *real = dlsym(RTLD_NEXT, "getaddrinfo");
    const char *ending = host ? strrchr(host, '.') : NULL;

    if (!ending || strcmp(ending, ".invalid") != 0) {
        return real(host, service, wanted, found);
    }
    return may_proceed("lookup") ? real("127.0.0.1", service, wanted, found) : EAI_AGAIN;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
