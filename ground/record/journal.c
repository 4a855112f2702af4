#include "ground/record/journal.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"

/* While the database is failing, events beyond this many are only logged. */
enum { MAX_UNSTORED_EVENTS = 10000 };

enum { MAX_MESSAGE_BYTES = 1024 };

static void append(struct event_list *list, struct mission_event event)
{
    char *message = text_format("%s", event.message);

    text_repair_utf8(message, strlen(message));
    event.message = message;
    list->events =
        memory_grow(list->events, &list->capacity, list->count + 1, sizeof *list->events);
    list->events[list->count++] = event;
}

static void clear(struct event_list *list)
{
    while (list->count > 0) {
        free((char *)list->events[--list->count].message);
    }
}

void journal_add(struct journal *journal, struct mission_event event)
{
    if (!event.mission_id) {
        log_info("%s", event.message);
        return;
    }
    log_info("mission %" PRId64 ": %s", event.mission_id, event.message);
    event.time_ms = journal->fleet->now_ms;
    if (journal->unstored.count < MAX_UNSTORED_EVENTS) {
        append(&journal->unstored, event);
    }
}

/* If the event is about a vehicle, the message begins with the words "Vehicle N". */
__attribute__((format(printf, 3, 0))) static void add_formatted(struct journal *journal,
                                                                struct mission_event event,
                                                                const char *format,
                                                                va_list arguments)
{
    char message[MAX_MESSAGE_BYTES];
    int subject_length =
        event.drone_id ? snprintf(message, sizeof message, "Vehicle %" PRId64 " ", event.drone_id)
                       : 0;

    vsnprintf(message + subject_length, sizeof message - (size_t)subject_length, format, arguments);
    event.message = message;
    journal_add(journal, event);
}

void journal_mission(struct journal *journal, int64_t mission_id, const char *code,
                     const char *format, ...)
{
    const struct mission_event event = { .mission_id = mission_id, .code = code };
    va_list arguments;

    va_start(arguments, format);
    add_formatted(journal, event, format, arguments);
    va_end(arguments);
}

void journal_point(struct journal *journal, int64_t mission_id, int64_t point_id, const char *code,
                   const char *format, ...)
{
    const struct mission_event event = { .mission_id = mission_id,
                                         .point_id = point_id,
                                         .code = code };
    va_list arguments;

    va_start(arguments, format);
    add_formatted(journal, event, format, arguments);
    va_end(arguments);
}

void journal_vehicle(struct journal *journal, const struct fleet_vehicle *vehicle, const char *code,
                     const char *format, ...)
{
    const struct mission_event event = { .mission_id = vehicle->work.mission_id,
                                         .drone_id = vehicle->id,
                                         .point_id = vehicle->work.point_id,
                                         .code = code };
    va_list arguments;

    va_start(arguments, format);
    add_formatted(journal, event, format, arguments);
    va_end(arguments);
}

void journal_measurement(struct journal *journal, const struct mesh_measurement *measurement,
                         bool is_manual)
{
    char *what =
        is_manual ? text_format("by hand") : text_format("point %" PRId64, measurement->point_id);
    char *message =
        text_format("Vehicle %" PRIu32 " measured %s: %s %.4g %s.", measurement->vehicle_id, what,
                    measurement->magnitude, measurement->value, measurement->unit);

    journal_add(journal,
                (struct mission_event){ .mission_id = measurement->mission_id,
                                        .drone_id = measurement->vehicle_id,
                                        .point_id = measurement->point_id,
                                        .code = is_manual ? "measured_by_hand" : "measured",
                                        .message = message });
    free(message);
    free(what);
}

/* The first commit is always needed: the previous run may have left a mission ready to finish. */
static bool needs_commit(const struct journal *journal)
{
    FOR_EACH_VEHICLE (vehicle, journal->fleet) {
        if (vehicle->is_unsaved) {
            return true;
        }
    }
    return journal->unstored.count > 0 || !journal->has_committed ||
           store_problem(journal->store) || publisher_has_deliveries_to_mark(journal->publisher);
}

static void publish_missions(const struct journal *journal, const struct event_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        if (i == 0 || list->events[i].mission_id != list->events[i - 1].mission_id) {
            publisher_send_mission(journal->publisher, list->events[i].mission_id);
        }
    }
}

void journal_flush(struct journal *journal)
{
    struct event_list endings = { 0 };

    if (needs_commit(journal) && store_is_ready(journal->store) &&
        store_commit(journal->store, &journal->unstored,
                     publisher_has_deliveries_to_mark(journal->publisher), &endings)) {
        journal->has_committed = true;
        publisher_note_commit(journal->publisher);
        for (size_t i = 0; i < endings.count; i++) {
            append(&journal->unstored, endings.events[i]);
        }
        publish_missions(journal, &journal->unstored);
        clear(&journal->unstored);
    }
    free(endings.events);
}

void journal_release(struct journal *journal)
{
    clear(&journal->unstored);
    free(journal->unstored.events);
}
