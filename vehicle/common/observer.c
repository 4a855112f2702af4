#include "vehicle/common/observer.h"

#include <stdarg.h>
#include <stdlib.h>

#include "core/base/text.h"

void observer_note(const struct vehicle_observer *observer, const char *kind, const char *format,
                   ...)
{
    va_list arguments;

    if (observer->note) {
        va_start(arguments, format);
        char *text = text_format_list(format, arguments);
        va_end(arguments);
        observer->note(observer->context, kind, text);
        free(text);
    }
}

void observer_alert(const struct vehicle_observer *observer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    observer_note(observer, "alert", "%s", text);
    if (observer->alert) {
        observer->alert(observer->context, text);
    }
    free(text);
}

void observer_fail(const struct vehicle_observer *observer, const char *reason, int line)
{
    if (observer->failure) {
        observer->failure(observer->context, reason, line);
    }
}
