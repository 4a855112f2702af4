#include "core/telemetry/times.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/base/text.h"

static const double SECONDS_FROM = 1e9;
static const double SECONDS_BELOW = 1e11;

bool time_from_number(double number, const char *what, int64_t *time_ms, struct error *err)
{
    if (number < 0) {
        return FAIL(err, ERROR_INVALID, "bad_time", "%s is before 1970", what);
    }
    bool is_seconds = number >= SECONDS_FROM && number < SECONDS_BELOW;
    *time_ms = llround(fmin(is_seconds ? number * 1000 : number, (double)TIME_MAX_MS));
    return true;
}

/* Digits beyond the milliseconds affect only the rounding. */
static const char *read_fraction(const char *text, int64_t *fraction_ms)
{
    double fraction = 0;
    double weight = 100;

    if (*text == '.' && isdigit((unsigned char)text[1])) {
        for (text++; isdigit((unsigned char)*text); text++) {
            fraction += (*text - '0') * weight;
            weight /= 10;
        }
    }
    *fraction_ms = llround(fraction);
    return text;
}

static bool read_rfc3339(const char *text, int64_t *time_ms)
{
    struct tm parts = { 0 };
    struct tm zone = { 0 };
    int64_t fraction_ms;
    const char *next = strptime(text, "%Y-%m-%d", &parts);

    next = next && *next && strchr("Tt ", *next) ? strptime(next + 1, "%H:%M:%S", &parts) : NULL;
    if (!next) {
        return false;
    }
    next = read_fraction(next, &fraction_ms);
    next = strptime(strcmp(next, "z") == 0 ? "Z" : next, "%z", &zone);

    /* timegm would make the 30th of February a day in March. */
    struct tm date = { .tm_year = parts.tm_year, .tm_mon = parts.tm_mon, .tm_mday = parts.tm_mday };
    timegm(&date);
    bool date_exists = date.tm_mday == parts.tm_mday;

    *time_ms = (timegm(&parts) - zone.tm_gmtoff) * 1000 + fraction_ms;
    return next && *next == '\0' && date_exists && *time_ms >= 0;
}

bool time_from_text(const char *text, const char *what, int64_t *time_ms, struct error *err)
{
    double number;

    if (strspn(text, "0123456789.eE+-") == strlen(text) && text_to_real(text, &number)) {
        return time_from_number(number, what, time_ms, err);
    }
    return read_rfc3339(text, time_ms) ||
           FAIL(err, ERROR_INVALID, "bad_time",
                "%s must be UNIX milliseconds or seconds, or a date since 1970 with its time and "
                "zone such as 2025-06-21T12:00:00Z, not '%.60s'",
                what, text);
}

bool time_from_query(const char *text, const char *what, int64_t *time_ms, struct error *err)
{
    char *mended = text_format("%s", text);
    char *minutes = strchr(mended, ':');
    char *space = minutes ? strchr(minutes, ' ') : NULL;

    if (space && isdigit((unsigned char)space[1])) {
        *space = '+';
    }
    bool ok = time_from_text(mended, what, time_ms, err);
    free(mended);
    return ok;
}

struct time_text time_to_text(int64_t time_ms)
{
    struct time_text written;
    time_t seconds = time_ms / 1000;
    struct tm parts;
    size_t length = strftime(written.text, sizeof written.text, "%Y-%m-%dT%H:%M:%S",
                             gmtime_r(&seconds, &parts));

    snprintf(written.text + length, sizeof written.text - length, ".%03dZ", (int)(time_ms % 1000));
    return written;
}
