#include "core/base/log.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>

static void write_directly(const char *line)
{
    fputs(line, stderr);
}

static void (*writer)(const char *line) = write_directly;
static bool silenced;
static log_listener *listener;
static void *listener_context;

void log_silence(void)
{
    silenced = true;
}

void log_redirect(void (*write_line)(const char *line))
{
    writer = write_line;
}

void log_listen(log_listener *listen, void *context)
{
    listener = listen;
    listener_context = context;
}

void log_line(const char *level, const char *format, ...)
{
    char message[1024];
    va_list arguments;

    if (silenced) {
        return;
    }
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    /* Text from users must not be able to forge a log line or send escape codes to the terminal. */
    for (char *letter = message; *letter; letter++) {
        if (iscntrl((unsigned char)*letter)) {
            *letter = ' ';
        }
    }

    if (listener) {
        listener(listener_context, level, message);
    }

    char line[sizeof message + 128];
    char stamp[32];
    struct tm calendar;
    time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%FT%TZ", gmtime_r(&now, &calendar));
    snprintf(line, sizeof line, "%s %.64s %s: %s\n", stamp, program_invocation_short_name, level,
             message);
    writer(line);
}
