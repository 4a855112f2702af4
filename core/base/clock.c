#include "core/base/clock.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "core/base/file.h"
#include "core/base/json.h"

/* After a crash the programs may have run this long, in real time, past the last save. */
enum { UNSAVED_MARGIN_MS = 2 * CLOCK_SAVE_PERIOD_MS };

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

static int64_t now_us(const struct clock *clock)
{
    if (!clock->simulated) {
        return read_us(CLOCK_REALTIME);
    }
    double elapsed_us = (double)(monotonic_us() - clock->epoch_monotonic_us);
    return clock->epoch_ms * 1000 + (int64_t)(elapsed_us * clock->rate);
}

int64_t clock_now_ms(const struct clock *clock)
{
    return now_us(clock) / 1000;
}

int64_t clock_wait_us(const struct clock *clock, int64_t time_ms)
{
    double ahead_us = (double)time_ms * 1000 - (double)now_us(clock);

    return (int64_t)fmin(ceil(fmax(ahead_us, 0) / clock->rate), INT32_MAX);
}

static bool load(const char *path, struct clock *clock, int64_t *reached_ms, struct error *err)
{
    struct buffer text = { 0 };
    json_int_t epoch_ms = 0;
    json_int_t epoch_monotonic_us = 0;
    json_int_t reached = 0;
    double rate = 0;

    bool ok = file_read(path, 4096, &text, err);
    json_t *saved = ok ? json_loadb(text.data, text.length, 0, NULL) : NULL;
    bool complete = json_unpack(saved, "{s:I, s:I, s:F, s:I}", "epoch", &epoch_ms, "monotonic",
                                &epoch_monotonic_us, "rate", &rate, "reached", &reached) == 0;
    if (ok && (!complete || rate <= 0)) {
        ok = FAIL(err, ERROR_INVALID, "bad_clock", "%s does not hold a simulated clock", path);
    }
    *clock = (struct clock){ true, rate, epoch_ms, epoch_monotonic_us };
    *reached_ms = reached;
    json_decref(saved);
    buffer_free(&text);
    return ok;
}

bool clock_open(struct clock *clock, const char *path, struct error *err)
{
    int64_t reached_ms;

    *clock = (struct clock){ .rate = 1 };
    return !path || load(path, clock, &reached_ms, err);
}

bool clock_open_steady(struct clock *clock, const char *path, struct error *err)
{
    /* The clock starts far from 0, so that a timestamp that was never set seems long past. */
    *clock = (struct clock){ true, 1, INT32_MAX, monotonic_us() };
    return !path || clock_open(clock, path, err);
}

bool clock_start(struct clock *clock, const char *path, double rate, struct error *err)
{
    struct clock previous;
    int64_t reached_ms;
    int64_t start_ms = read_us(CLOCK_REALTIME) / 1000;

    if (load(path, &previous, &reached_ms, err)) {
        reached_ms += (int64_t)(UNSAVED_MARGIN_MS * previous.rate);
        start_ms = reached_ms > start_ms ? reached_ms : start_ms;
    } else if (err->kind != ERROR_NOT_FOUND) {
        return false;
    }
    *clock = (struct clock){ true, rate, start_ms, monotonic_us() };
    return clock_save(clock, path, err);
}

bool clock_save(const struct clock *clock, const char *path, struct error *err)
{
    json_t *saved = json_pack("{s:I, s:I, s:f, s:I}", "epoch", (json_int_t)clock->epoch_ms,
                              "monotonic", (json_int_t)clock->epoch_monotonic_us, "rate",
                              clock->rate, "reached", (json_int_t)clock_now_ms(clock));
    char *text = json_to_text(saved);
    bool ok = file_replace(path, text, err);

    free(text);
    json_decref(saved);
    return ok;
}
