#include "core/base/clock.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/loop.h"
#include "core/base/pace.h"

/* After a crash the programs may have run this long, in real time, past the last save. */
enum { UNSAVED_MARGIN_MS = 2 * CLOCK_SAVE_PERIOD_MS };

enum { HELD_WAIT_US = 500, NO_PACE = -1 };

static int64_t read_us(clockid_t source)
{
    struct timespec now;

    clock_gettime(source, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t monotonic_us(void)
{
    return read_us(CLOCK_MONOTONIC);
}

int64_t monotonic_ms(void)
{
    return monotonic_us() / 1000;
}

static int64_t now_us(const struct clock *clock, bool *is_held)
{
    if (!clock->simulated) {
        return read_us(CLOCK_REALTIME);
    }
    double elapsed_us = (double)(monotonic_us() - clock->epoch_monotonic_us);
    int64_t unpaced_us = clock->epoch_ms * 1000 + (int64_t)(elapsed_us * clock->rate);
    return clock->pace ? pace_time_us(clock->pace, unpaced_us, is_held) : unpaced_us;
}

int64_t clock_now_ms(const struct clock *clock)
{
    return now_us(clock, &(bool){ false }) / 1000;
}

void clock_wait(struct clock *clock, struct pollfd *watched, size_t count, int64_t wake_ms)
{
    if (clock->pace && !clock->member) {
        clock->member = pace_join(clock->pace);
    }
    if (clock->member) {
        pace_begin_wait(clock->member, wake_ms);
    }
    bool is_held = false;
    double ahead_us = (double)wake_ms * 1000 - (double)now_us(clock, &is_held);
    double wait_us = ahead_us > 0 ? fmax(ahead_us / clock->rate, is_held ? HELD_WAIT_US : 0) : 0;

    loop_wait(watched, count, (int64_t)fmin(ceil(wait_us), INT32_MAX));
    if (clock->member) {
        pace_end_wait(clock->member);
    }
}

static bool load(const char *path, struct clock *clock, int64_t *reached_ms, int *shared_id,
                 struct error *err)
{
    struct buffer text = { 0 };
    json_int_t epoch_ms = 0;
    json_int_t epoch_monotonic_us = 0;
    json_int_t reached = 0;
    double rate = 0;

    bool ok = file_read(path, 4096, &text, err);
    json_t *saved = ok ? json_loadb(text.data, text.length, 0, NULL) : NULL;
    bool complete = json_unpack(saved, "{s:I, s:I, s:F, s:I, s?i}", "epoch", &epoch_ms, "monotonic",
                                &epoch_monotonic_us, "rate", &rate, "reached", &reached, "pace",
                                shared_id) == 0;
    if (ok && (!complete || rate <= 0)) {
        ok = FAIL(err, ERROR_INVALID, "bad_clock", "%s does not hold a simulated clock", path);
    }
    *clock = (struct clock){ true, rate, epoch_ms, epoch_monotonic_us, .pace = NULL };
    *reached_ms = reached;
    json_decref(saved);
    buffer_free(&text);
    return ok;
}

bool clock_open(struct clock *clock, const char *path, struct error *err)
{
    int64_t reached_ms;
    int shared_id = NO_PACE;

    *clock = (struct clock){ .rate = 1 };
    return !path || (load(path, clock, &reached_ms, &shared_id, err) &&
                     (shared_id == NO_PACE || pace_attach(shared_id, &clock->pace, err)));
}

bool clock_open_steady(struct clock *clock, const char *path, struct error *err)
{
    /* The clock starts far from 0, so that a timestamp that was never set seems long past. */
    *clock = (struct clock){ true, 1, INT32_MAX, monotonic_us(), .pace = NULL };
    return !path || clock_open(clock, path, err);
}

bool clock_start(struct clock *clock, const char *path, double rate, bool is_paced,
                 struct error *err)
{
    struct clock previous;
    int64_t reached_ms;
    int64_t start_ms = read_us(CLOCK_REALTIME) / 1000;

    if (load(path, &previous, &reached_ms, &(int){ NO_PACE }, err)) {
        reached_ms += (int64_t)(UNSAVED_MARGIN_MS * previous.rate);
        start_ms = reached_ms > start_ms ? reached_ms : start_ms;
    } else if (err->kind != ERROR_NOT_FOUND) {
        return false;
    }
    *clock = (struct clock){ true, rate, start_ms, monotonic_us(), .pace = NULL };
    return (!is_paced || pace_create(&clock->pace, err)) && clock_save(clock, path, err);
}

bool clock_save(const struct clock *clock, const char *path, struct error *err)
{
    json_t *saved = json_pack("{s:I, s:I, s:f, s:I, s:i}", "epoch", (json_int_t)clock->epoch_ms,
                              "monotonic", (json_int_t)clock->epoch_monotonic_us, "rate",
                              clock->rate, "reached", (json_int_t)clock_now_ms(clock), "pace",
                              clock->pace ? pace_id(clock->pace) : NO_PACE);
    char *text = json_to_text(saved);
    bool ok = file_replace(path, text, err);

    free(text);
    json_decref(saved);
    return ok;
}
