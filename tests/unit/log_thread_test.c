/* The log that never waits. Each test runs it in a child process, because it lasts until exit. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/buffer.h"
#include "core/base/log.h"
#include "core/log/log_thread.h"
#include "tests/support/unit.h"

enum { LINE_COUNT = 20000 };

/* Runs `program` with a log that is not read until `program` has returned. */
static struct buffer log_of(void (*program)(void))
{
    struct buffer text = { 0 };
    struct error err;
    int log[2];
    int done[2];
    int status;
    ssize_t length;

    assert_int_equal(pipe(log), 0);
    assert_int_equal(pipe(done), 0);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        dup2(log[1], STDERR_FILENO);
        if (log_thread_start(&err)) {
            program();
        }
        close(done[1]);
        exit(EXIT_SUCCESS);
    }
    close(log[1]);
    close(done[1]);
    assert_int_equal(read(done[0], &status, 1), 0);
    while ((length = read(log[0], buffer_reserve(&text, BUFSIZ), BUFSIZ)) > 0) {
        buffer_advance(&text, (size_t)length);
    }
    close(log[0]);
    close(done[0]);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    return text;
}

static void flood(void)
{
    for (int i = 0; i < LINE_COUNT; i++) {
        log_info("line %d", i);
    }
}

TEST(every_line_is_written_or_counted_as_dropped)
{
    struct buffer text = log_of(flood);
    long written = 0;
    long dropped = 0;

    for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
        const char *count = strstr(line, "warning: ");
        written += strstr(line, "info: line ") != NULL;
        dropped += count ? strtol(count + strlen("warning: "), NULL, 10) : 0;
    }
    assert_true(dropped > 0);
    assert_int_equal(written + dropped, LINE_COUNT);
    buffer_free(&text);
}

static void flood_from_child(void)
{
    if (fork() == 0) {
        closefrom(STDERR_FILENO + 1);
        flood();
        _exit(EXIT_SUCCESS);
    }
    wait(NULL);
}

TEST(a_forked_child_logs_without_waiting_too)
{
    struct buffer text = log_of(flood_from_child);

    assert_non_null(strstr(text.data, "info: line 0\n"));
    assert_non_null(strstr(text.data, "log lines were dropped"));
    buffer_free(&text);
}

TEST(the_last_lines_before_a_crash_are_written)
{
    FILE *log = tmpfile();
    char text[BUFSIZ] = "";
    struct error err;
    int status;

    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        signal(SIGABRT, SIG_DFL);
        dup2(fileno(log), STDERR_FILENO);
        if (log_thread_start(&err)) {
            log_error("last words");
        }
        abort();
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    assert_true(pread(fileno(log), text, sizeof text - 1, 0) > 0);
    assert_non_null(strstr(text, "last words"));
    fclose(log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_line_is_written_or_counted_as_dropped),
        cmocka_unit_test(a_forked_child_logs_without_waiting_too),
        cmocka_unit_test(the_last_lines_before_a_crash_are_written),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
