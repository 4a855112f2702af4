#include "ingest/gdal/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/base/memory.h"

enum { MAX_OUTPUT_BYTES = 64 << 20 };

/* libseccomp passes over the calls that an architecture does not have. */
static const int allowed_calls[] = {
    SCMP_SYS(read),
    SCMP_SYS(pread64),
    SCMP_SYS(write),
    SCMP_SYS(writev),
    SCMP_SYS(lseek),
    SCMP_SYS(_llseek),
    SCMP_SYS(close),
    SCMP_SYS(fstat),
    SCMP_SYS(fstat64),
    SCMP_SYS(brk),
    SCMP_SYS(mmap),
    SCMP_SYS(mmap2),
    SCMP_SYS(mremap),
    SCMP_SYS(munmap),
    SCMP_SYS(mprotect),
    SCMP_SYS(madvise),
    SCMP_SYS(futex),
    SCMP_SYS(getrandom),
    SCMP_SYS(getpid),
    SCMP_SYS(gettid),
    SCMP_SYS(sysinfo),
    SCMP_SYS(gettimeofday),
    SCMP_SYS(clock_gettime),
    SCMP_SYS(sched_yield),
    SCMP_SYS(rt_sigreturn),
    SCMP_SYS(sigaltstack),
    SCMP_SYS(rt_sigprocmask),
    SCMP_SYS(exit),
    SCMP_SYS(exit_group),
    SCMP_SYS(futex_time64),
    SCMP_SYS(clock_gettime64),
};

/* SQLite looks for a journal beside PROJ's database, and must be told that there is none. */
static const int lookup_calls[] = {
    SCMP_SYS(open),       SCMP_SYS(openat),   SCMP_SYS(stat),      SCMP_SYS(lstat),
    SCMP_SYS(stat64),     SCMP_SYS(lstat64),  SCMP_SYS(access),    SCMP_SYS(faccessat),
    SCMP_SYS(readlinkat), SCMP_SYS(readlink), SCMP_SYS(fstatat64), SCMP_SYS(faccessat2),
};

static char time_message[100];

static void end_late(int signal_number)
{
    (void)signal_number;
    _exit(write(STDERR_FILENO, time_message, strlen(time_message)) < 0 ? 2 : 1);
}

static bool set_limit(int resource, rlim_t most)
{
    struct rlimit limit;

    if (getrlimit(resource, &limit) != 0) {
        return false;
    }
    limit.rlim_cur = limit.rlim_max = most < limit.rlim_max ? most : limit.rlim_max;
    return setrlimit(resource, &limit) == 0;
}

static bool set_limits(unsigned seconds, unsigned memory_mb)
{
#ifdef __SANITIZE_ADDRESS__
    /* The sanitizer has reserved terabytes already. */
    (void)memory_mb;
#else
    if (!set_limit(RLIMIT_DATA, (rlim_t)memory_mb << 20)) {
        return false;
    }
#endif
    snprintf(time_message, sizeof time_message,
             "bandada-gdal: reading the file takes more than %u s\n", seconds);
    signal(SIGALRM, end_late);
    alarm(seconds);
    return set_limit(RLIMIT_CPU, seconds + 1) && set_limit(RLIMIT_FSIZE, MAX_OUTPUT_BYTES) &&
           set_limit(RLIMIT_CORE, 0);
}

/* glibc makes both fstat and stat of one call: newfstatat, or statx on a 32-bit system. A flag
 * tells them apart. */
static int add_stat_rules(scmp_filter_ctx filter, int call, unsigned flags_argument)
{
    return seccomp_rule_add(
               filter, SCMP_ACT_ALLOW, call, 1,
               SCMP_CMP(flags_argument, SCMP_CMP_MASKED_EQ, AT_EMPTY_PATH, AT_EMPTY_PATH)) |
           seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOENT), call, 1,
                            SCMP_CMP(flags_argument, SCMP_CMP_MASKED_EQ, AT_EMPTY_PATH, 0));
}

static bool add_rules(scmp_filter_ctx filter)
{
    int failed = 0;

    for (size_t i = 0; i < COUNT_OF(allowed_calls); i++) {
        failed |= seccomp_rule_add(filter, SCMP_ACT_ALLOW, allowed_calls[i], 0);
    }
    for (size_t i = 0; i < COUNT_OF(lookup_calls); i++) {
        failed |= seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOENT), lookup_calls[i], 0);
    }
    failed |= add_stat_rules(filter, SCMP_SYS(newfstatat), 3);
    failed |= add_stat_rules(filter, SCMP_SYS(statx), 2);
    /* SQLite locks PROJ's database. Other uses of fcntl could signal another process. */
    failed |=
        seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(fcntl), 1, SCMP_A1(SCMP_CMP_EQ, F_SETLK));
    failed |= seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(fcntl64), 1,
                               SCMP_A1(SCMP_CMP_EQ, F_SETLK64));
    return !failed;
}

bool sandbox_enter(unsigned seconds, unsigned memory_mb, struct error *err)
{
    scmp_filter_ctx filter = memory_require(seccomp_init(SCMP_ACT_ERRNO(EPERM)));
    /* A library may have started threads as it was loaded, so the filter is for every thread. */
    bool ok =
        (set_limits(seconds, memory_mb) && add_rules(filter) &&
         seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1) == 0 && seccomp_load(filter) == 0) ||
        FAIL(err, ERROR_UNAVAILABLE, "no_sandbox",
             "this system does not let bandada-gdal confine itself with seccomp, so it "
             "reads no file");

    seccomp_release(filter);
    return ok;
}
