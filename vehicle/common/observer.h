/* Tells the program around the state machine what happens: notes for the black box, and alerts for
 * the person at the manual controller. */
#pragma once

#include "vehicle/blackbox/backfill.h"

/* Any of the functions may be NULL. */
struct vehicle_observer {
    void (*note)(void *context, const char *kind, const char *text);
    void (*alert)(void *context, const char *text);
    const struct backfill *(*earlier_runs)(void *context); /* for backfill_answer */
    void *context;
    bool omits_telemetry; /* `note` is spared the status of each cycle */

    /* An order has failed. `line` is where the protocol's own file had got to, or 0. */
    void (*failure)(void *context, const char *reason, int line);
};

/* `kind` must be a string literal. */
void observer_note(const struct vehicle_observer *observer, const char *kind, const char *format,
                   ...) __attribute__((format(printf, 3, 4)));

/* The alert is also noted in the black box. */
void observer_alert(const struct vehicle_observer *observer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void observer_fail(const struct vehicle_observer *observer, const char *reason, int line);
