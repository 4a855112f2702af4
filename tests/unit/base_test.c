/* The helpers of core/base: text, JSON, files, clocks and addresses. */
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/ipc/net.h"
#include "tests/support/scratch.h"
#include "tests/support/unit.h"

TEST(an_error_message_is_utf8_whatever_it_quotes)
{
    struct error err;

    error_set(&err, ERROR_INVALID, "bad", "no point is called %s",
              "Almer\xED"
              "a");
    assert_string_equal(err.message, "no point is called Almer?a");
}

TEST(a_copy_never_ends_in_half_a_character)
{
    char target[7];

    text_copy(target, sizeof target, "Almería");
    assert_string_equal(target, "Almer?");
}

TEST(numbers_are_read_whole_or_not_at_all)
{
    int64_t integer;
    double real;

    assert_true(text_to_integer("-12", &integer));
    assert_int_equal(integer, -12);
    assert_false(text_to_integer("12a", &integer));
    assert_false(text_to_integer("", &integer));
    assert_false(text_to_integer("99999999999999999999", &integer));
    assert_false(text_to_real("nan", &real));
    assert_false(text_to_real("1,5", &real));
}

TEST(json_numbers_come_back_as_written)
{
    struct error err;
    json_t *value = json_from_text("[41.8151715,0.1]", 16, &err);
    char *text = json_to_text(value);

    assert_string_equal(text, "[41.8151715,0.1]");
    free(text);
    json_decref(value);
}

TEST(a_file_past_its_limit_is_refused)
{
    struct scratch scratch = scratch_new();
    char *path = scratch_path(&scratch, "five");
    struct buffer content = { 0 };
    struct error err;

    scratch_write(&scratch, "five", "12345");
    assert_succeeds(file_read(path, 5, &content, &err), err);
    assert_string_equal(content.data, "12345");
    assert_false(file_read(path, 4, &content, &err));
    assert_int_equal(err.kind, ERROR_TOO_LARGE);
    buffer_free(&content);
    free(path);
    scratch_remove(&scratch);
}

TEST(a_simulated_clock_is_shared_and_never_restarts_earlier)
{
    struct scratch scratch = scratch_new();
    char *path = scratch_path(&scratch, "clock");
    struct clock first;
    struct clock shared;
    struct clock restarted;
    struct error err;

    assert_succeeds(clock_start(&first, path, 20, false, &err), err);
    first.epoch_ms += 3600000; /* as if it had run an hour ahead of the wall */
    assert_succeeds(clock_save(&first, path, &err), err);

    assert_succeeds(clock_open(&shared, path, &err), err);
    assert_int_equal(shared.epoch_ms, first.epoch_ms);
    assert_int_equal(shared.epoch_monotonic_us, first.epoch_monotonic_us);
    assert_near(shared.rate, 20, 0);

    assert_succeeds(clock_start(&restarted, path, 1, false, &err), err);
    assert_true(clock_now_ms(&restarted) > first.epoch_ms);
    free(path);
    scratch_remove(&scratch);
}

enum { FAST = 1000 };

static _Noreturn void spin(void)
{
    for (;;) {
        monotonic_us();
    }
}

/* A program that waits on the clock once, and then never again. */
static pid_t start_late_program(const char *path, void (*linger)(void))
{
    int ends[2];
    char byte;

    assert_int_equal(pipe(ends), 0);
    pid_t pid = fork();
    if (pid == 0) {
        struct clock clock;
        struct error err;
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        clock_open(&clock, path, &err);
        clock_wait(&clock, NULL, 0, clock_now_ms(&clock));
        close(ends[1]);
        linger();
    }
    close(ends[1]);
    assert_int_equal(read(ends[0], &byte, 1), 0);
    close(ends[0]);
    return pid;
}

static void block(void)
{
    pause();
}

static bool runs_on(const struct clock *clock)
{
    int64_t before_ms = clock_now_ms(clock);

    usleep(10000);
    return clock_now_ms(clock) - before_ms >= (int64_t)5 * FAST;
}

static void wait_until_it_runs_on(const struct clock *clock)
{
    for (int tries = 0; !runs_on(clock); tries++) {
        assert_true(tries < 3000);
    }
}

TEST(a_paced_clock_waits_for_a_busy_program_but_not_for_a_failed_one)
{
    struct scratch scratch = scratch_new();
    char *path = scratch_path(&scratch, "clock");
    struct clock clock;
    struct error err;

    assert_succeeds(clock_start(&clock, path, FAST, true, &err), err);
    for (int i = 0; i < 2; i++) {
        pid_t busy = start_late_program(path, spin);
        assert_false(runs_on(&clock));
        kill(busy, i == 0 ? SIGSTOP : SIGKILL);
        wait_until_it_runs_on(&clock);
        kill(busy, SIGKILL);
        waitpid(busy, NULL, 0);
    }
    assert_true(clock_now_ms(&clock) <
                clock.epoch_ms + (monotonic_us() - clock.epoch_monotonic_us) - (int64_t)10 * FAST);

    pid_t blocked = start_late_program(path, block);
    wait_until_it_runs_on(&clock);
    kill(blocked, SIGKILL);
    waitpid(blocked, NULL, 0);
    free(path);
    scratch_remove(&scratch);
}

TEST(an_address_needs_a_real_port)
{
    struct sockaddr_in address;
    struct error err;

    assert_succeeds(net_parse_address("127.0.0.2:14560", &address, &err), err);
    assert_int_equal(ntohs(address.sin_port), 14560);
    assert_int_equal(ntohl(address.sin_addr.s_addr), 0x7f000002);
    assert_false(net_parse_address("127.0.0.1:70000", &address, &err));
    assert_contains(err.message, "127.0.0.1:70000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_message_is_utf8_whatever_it_quotes),
        cmocka_unit_test(a_copy_never_ends_in_half_a_character),
        cmocka_unit_test(numbers_are_read_whole_or_not_at_all),
        cmocka_unit_test(json_numbers_come_back_as_written),
        cmocka_unit_test(a_file_past_its_limit_is_refused),
        cmocka_unit_test(a_simulated_clock_is_shared_and_never_restarts_earlier),
        cmocka_unit_test(a_paced_clock_waits_for_a_busy_program_but_not_for_a_failed_one),
        cmocka_unit_test(an_address_needs_a_real_port),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
