#include "core/telemetry/sample_time.h"

#include <math.h>
#include <stdlib.h>

#include "core/telemetry/times.h"

/* In milliseconds, these would be thousands of years away. Routes do not convert them, because a
 * huge number there means "no end". */
static const double MICROSECONDS_FROM = 1e14;
static const double NANOSECONDS_FROM = 1e17;

bool sample_time_read_stored(const struct token *time, int64_t *time_ms, struct error *err)
{
    struct buffer text = { 0 };

    if (time->kind == TOKEN_NUMBER) {
        return time_from_number(token_number(time), "time", time_ms, err);
    }
    token_append_plain(time, &text);
    bool ok = time_from_text(text.data, "time", time_ms, err);
    buffer_free(&text);
    return ok;
}

/* The time's number, even in quotes; or NAN. */
static double number_of(const struct token *time)
{
    if (time->kind != TOKEN_TEXT) {
        return token_number(time);
    }
    char *end;
    double number = strtod(time->text + 1, &end);
    return end == time->text + time->length - 1 ? number : NAN;
}

bool sample_time_read_sent(const struct token *time, int64_t arrived_ms, int64_t *time_ms,
                           struct error *err)
{
    if (!sample_time_read_stored(time, time_ms, err)) {
        return false;
    }
    if ((double)*time_ms >= MICROSECONDS_FROM) {
        double number = number_of(time);
        double per_ms = number >= NANOSECONDS_FROM ? 1e6 : number >= MICROSECONDS_FROM ? 1e3 : NAN;

        *time_ms = number / per_ms < (double)TIME_MAX_MS ? llround(number / per_ms) : *time_ms;
    }
    if (*time_ms < SAMPLE_TIME_EARLIEST_MS) {
        return FAIL(err, ERROR_INVALID, "unset_clock",
                    "time is %.*s, which is before September 2001 and so from an unset clock: set "
                    "the sender's clock from GPS or NTP, and send UNIX time",
                    time->length < 40 ? (int)time->length : 40, time->text);
    }
    return *time_ms - arrived_ms <= SAMPLE_TIME_FUTURE_LIMIT_MS ||
           FAIL(err, ERROR_INVALID, "future_time",
                "time is %s, more than a day in the future: check the sender's clock",
                time_to_text(*time_ms).text);
}
