#include "ground/record/journal.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"

enum { MAX_MESSAGE_BYTES = 1024 };

struct event_write {
    struct store_work work;
    struct mission_event event;
    char message[];
};

static bool store_event(struct store_work *work, struct db *db, struct error *err)
{
    const struct mission_event *event = &((struct event_write *)work)->event;
    bool is_kept = true;
    bool ok = missions_offer_event(db, event, &is_kept, err);

    /* An event that the mission does not keep is no reason to publish the mission. */
    work->mission_id = is_kept ? event->mission_id : 0;
    return ok;
}

void journal_log(int64_t mission_id, const char *message)
{
    if (mission_id) {
        log_info("mission %" PRId64 ": %s", mission_id, message);
    } else {
        log_info("%s", message);
    }
}

void journal_add(struct journal *journal, struct mission_event event)
{
    size_t size = strlen(event.message) + 1;

    journal_log(event.mission_id, event.message);
    if (!event.mission_id || store_is_full(journal->store)) {
        return;
    }
    struct event_write *write = memory_new(1, sizeof *write + size);
    write->work =
        (struct store_work){ .run = store_event, .mission_id = event.mission_id, .is_small = true };
    text_copy(write->message, size, event.message);
    write->event = event;
    write->event.time_ms = journal->fleet->now_ms;
    write->event.message = write->message;
    store_write(journal->store, &write->work);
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

void journal_vehicle_in(struct journal *journal, const struct fleet_vehicle *vehicle,
                        int64_t mission_id, int64_t point_id, const char *code, const char *format,
                        ...)
{
    const struct mission_event event = {
        .mission_id = mission_id, .drone_id = vehicle->id, .point_id = point_id, .code = code
    };
    va_list arguments;

    va_start(arguments, format);
    add_formatted(journal, event, format, arguments);
    va_end(arguments);
}
