#include "core/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/base/text.h"

void error_set(struct error *err, enum error_kind kind, const char *code, const char *format, ...)
{
    /* The error is built in a copy, because an argument may be the old message. */
    struct error fresh = { .kind = kind };
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    text_repair_utf8(fresh.message, strlen(fresh.message));
    text_copy(fresh.code, sizeof fresh.code, code);
    *err = fresh;
}

void error_set_errno(struct error *err, const char *format, ...)
{
    const char *cause = strerror(errno);
    char attempt[sizeof err->message];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(attempt, sizeof attempt, format, arguments);
    va_end(arguments);
    error_set(err, ERROR_INTERNAL, "system_error", "%s: %s", attempt, cause);
}
