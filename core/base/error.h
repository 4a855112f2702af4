/* How functions report failure: a kind, a stable code for programs, and a sentence for people. */
#pragma once

#include <stdbool.h>

/* The HTTP layer maps each kind to a status code. */
enum error_kind {
    ERROR_INTERNAL,
    ERROR_INVALID,
    ERROR_NOT_FOUND,
    ERROR_CONFLICT,
    ERROR_TOO_LARGE,
    ERROR_UNAVAILABLE,
    ERROR_FORBIDDEN,
    ERROR_WRONG_METHOD,
    ERROR_UNIDENTIFIED,
    ERROR_TOO_OFTEN,
};

/* A function that can fail returns false or NULL and fills in its last argument. */
struct error {
    enum error_kind kind;
    char code[40];     /* stable, for programs: "unknown_point" */
    char message[320]; /* a sentence for people; always valid UTF-8 */
};

void error_set(struct error *err, enum error_kind kind, const char *code, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* An internal error whose message ends with the text for errno. */
void error_set_errno(struct error *err, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* For `return FAIL(...)`. These are macros so that the compiler and the static analyser see that
 * the result is false. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_ERRNO(...) (error_set_errno(__VA_ARGS__), false)
