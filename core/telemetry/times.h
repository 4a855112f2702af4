/* Parses and formats the times in payloads and routes: UNIX milliseconds, UNIX seconds or RFC
 * 3339. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"

/* The largest integer that a JavaScript number holds exactly. */
#define TIME_MAX_MS INT64_C(9007199254740991)

/* `what` names the value in the error. A number from 1e9 up to 1e11 is seconds. */
bool time_from_number(double number, const char *what, int64_t *time_ms, struct error *err);

/* Accepts RFC 3339, or a number as text. */
bool time_from_text(const char *text, const char *what, int64_t *time_ms, struct error *err);

/* As time_from_text, for a URL's query. There, a zone's unescaped plus arrives as a space. */
bool time_from_query(const char *text, const char *what, int64_t *time_ms, struct error *err);

/* 2009-02-13T23:31:30.000Z */
struct time_text {
    char text[40];
};
struct time_text time_to_text(int64_t time_ms);
