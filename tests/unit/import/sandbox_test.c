/* The sandbox of bandada-gdal, tried by a child that does what no uploaded file may cause. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ingest/gdal/sandbox.h"
#include "tests/support/unit.h"

enum { SUCCEEDED, FAILED = 10, NOT_CONFINED, MEMORY_MB = 100 };

static int outcome_of(bool (*attempt)(void), bool is_confined)
{
    pid_t child = fork();
    struct error err;
    int status;

    if (child == 0) {
        close(STDERR_FILENO);
        dup2(memfd_create("errors", 0), STDERR_FILENO);
        if (is_confined && !sandbox_enter(1, MEMORY_MB, &err)) {
            _exit(NOT_CONFINED);
        }
        _exit(attempt() ? SUCCEEDED : FAILED);
    }
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static bool open_a_file(void)
{
    return open("/proc/self/exe", O_RDONLY) >= 0;
}

static bool look_up_a_file(void)
{
    struct stat status;
    struct statx extended;

    return stat("/proc/self/exe", &status) == 0 ||
           statx(AT_FDCWD, "/proc/self/exe", 0, STATX_SIZE, &extended) == 0 ||
           access("/proc/self/exe", F_OK) == 0;
}

static bool make_a_socket(void)
{
    return socket(AF_INET, SOCK_STREAM, 0) >= 0 || socket(AF_UNIX, SOCK_DGRAM, 0) >= 0;
}

static bool start_a_process(void)
{
    return _Fork() >= 0;
}

static bool run_a_program(void)
{
    return execl("/bin/true", "true", NULL) == 0;
}

static bool send_a_signal(void)
{
    return kill(getpid(), 0) == 0;
}

static bool take_much_memory(void)
{
    return mmap(NULL, (size_t)2 * MEMORY_MB << 20, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}

static bool use_its_own_file(void)
{
    struct stat status;
    struct statx extended; /* as fstat asks on a 32-bit system */

    return write(STDERR_FILENO, "x", 1) == 1 && fstat(STDERR_FILENO, &status) == 0 &&
           statx(STDERR_FILENO, "", AT_EMPTY_PATH | AT_NO_AUTOMOUNT, STATX_SIZE, &extended) == 0;
}

static bool wait_for_ever(void)
{
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&lock);
    return pthread_mutex_lock(&lock) == 0;
}

TEST(a_confined_process_reaches_nothing_but_its_own_descriptors)
{
    bool (*const attempts[])(void) = { open_a_file,     look_up_a_file, make_a_socket,
                                       start_a_process, run_a_program,  send_a_signal };

    for (size_t i = 0; i < sizeof attempts / sizeof *attempts; i++) {
        assert_int_equal(outcome_of(attempts[i], false), SUCCEEDED);
        assert_int_equal(outcome_of(attempts[i], true), FAILED);
    }
    assert_int_equal(outcome_of(use_its_own_file, true), SUCCEEDED);
}

TEST(a_confined_process_has_limited_time_and_memory)
{
    assert_int_equal(outcome_of(wait_for_ever, true), 1);
    assert_int_equal(outcome_of(take_much_memory, false), SUCCEEDED);
#ifndef __SANITIZE_ADDRESS__
    assert_int_equal(outcome_of(take_much_memory, true), FAILED);
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_confined_process_reaches_nothing_but_its_own_descriptors),
        cmocka_unit_test(a_confined_process_has_limited_time_and_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
