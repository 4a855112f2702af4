#include "ground/record/journal.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "ground/record/publish.h"

/* While the database is away; beyond this, events are kept in the log alone. */
enum { MAX_UNSTORED_EVENTS = 10000 };

enum { MAX_MESSAGE = 512, RETRY_PERIOD_MS = 2000 };

static void append(struct journal *journal, const struct mission_event *event)
{
    char *message = text_format("%s", event->message);

    text_mend(message, strlen(message));
    journal->events = memory_grow(journal->events, &journal->event_capacity,
                                  journal->event_count + 1, sizeof *journal->events);
    journal->events[journal->event_count] = *event;
    journal->events[journal->event_count++].message = message;
}

static void truncate_to(struct journal *journal, size_t count)
{
    while (journal->event_count > count) {
        free((char *)journal->events[--journal->event_count].message);
    }
}

void journal_add(struct ground *ground, const struct mission_event *event)
{
    if (!event->mission_id) {
        log_info("%s", event->message);
        return;
    }
    log_info("mission %" PRId64 ": %s", event->mission_id, event->message);
    if (ground->journal.event_count < MAX_UNSTORED_EVENTS) {
        append(&ground->journal, event);
    }
}

void journal_mission(struct ground *ground, int64_t point_id, const char *code, const char *format,
                     ...)
{
    char message[MAX_MESSAGE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    journal_add(ground, &(struct mission_event){ .mission_id = ground->mission.id,
                                                 .time_ms = ground->now_ms,
                                                 .point_id = point_id,
                                                 .code = code,
                                                 .message = message });
}

void journal_member(struct ground *ground, const struct member *member, const char *code,
                    const char *format, ...)
{
    char message[MAX_MESSAGE];
    int subject = snprintf(message, sizeof message, "Vehicle %" PRIu32 " ", member->record.id);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message + subject, sizeof message - (size_t)subject, format, arguments);
    va_end(arguments);
    journal_add(ground, &(struct mission_event){ .mission_id = member->record.mission_id,
                                                 .time_ms = ground->now_ms,
                                                 .drone_id = member->record.id,
                                                 .point_id = member->record.point_id,
                                                 .code = code,
                                                 .message = message });
}

void journal_measurement(struct ground *ground, const struct mesh_measurement *taken,
                         bool is_by_hand)
{
    char *what =
        is_by_hand ? text_format("by hand") : text_format("point %" PRId64, taken->point_id);
    char *message = text_format("Vehicle %" PRIu32 " measured %s: %s %.4g %s.", taken->vehicle_id,
                                what, taken->magnitude, taken->value, taken->unit);

    journal_add(ground,
                &(struct mission_event){ .mission_id = taken->mission_id,
                                         .time_ms = ground->now_ms,
                                         .drone_id = taken->vehicle_id,
                                         .point_id = taken->point_id,
                                         .code = is_by_hand ? "measured_by_hand" : "measured",
                                         .message = message });
    free(message);
    free(what);
}

void journal_trouble(struct ground *ground, const struct error *err)
{
    if (!ground->journal.failing) {
        log_error("%s; trying again", err->message);
    }
    ground->journal.failing = true;
    ground->journal.failure = *err;
    ground->journal.retry_ms = ground->now_ms + RETRY_PERIOD_MS;
}

bool journal_can_store(const struct ground *ground)
{
    return ground->now_ms >= ground->journal.retry_ms;
}

static bool may_mark_delivered(const struct journal *journal)
{
    return journal->readings_delivered && !journal->readings_on_their_way;
}

static bool has_work(struct ground *ground)
{
    const struct journal *journal = &ground->journal;
    bool unsaved = false;

    FOR_EACH_MEMBER (member, ground) {
        unsaved = unsaved || member->unsaved;
    }
    return unsaved || journal->event_count > 0 || journal->unchecked || journal->failing ||
           may_mark_delivered(journal);
}

static bool finish_missions(struct ground *ground, struct error *err)
{
    struct mission_event event = { .time_ms = ground->now_ms };
    bool failed;

    while (missions_finish_one(ground->config.fleet, ground->now_ms, &event.mission_id, &failed,
                               err)) {
        if (!event.mission_id) {
            return true;
        }
        event.code = failed ? "failed" : "done";
        event.message = failed ? "Failed: some points were not measured." : "Done.";
        append(&ground->journal, &event);
    }
    return false;
}

static bool store(struct ground *ground, struct error *err)
{
    struct db *fleet = ground->config.fleet;
    bool ok = true;

    if (!db_begin(fleet, err)) {
        return false;
    }
    FOR_EACH_MEMBER (member, ground) {
        ok = ok && (!member->unsaved || vehicles_save(fleet, &member->record, err));
    }
    ok = ok && (!may_mark_delivered(&ground->journal) || missions_mark_delivered(fleet, err));
    ok = ok && finish_missions(ground, err);
    for (size_t i = 0; ok && i < ground->journal.event_count; i++) {
        ok = missions_add_event(fleet, &ground->journal.events[i], err);
    }
    return db_end(fleet, ok, err);
}

static void publish_changed_missions(struct ground *ground)
{
    const struct mission_event *events = ground->journal.events;

    for (size_t i = 0; i < ground->journal.event_count; i++) {
        if (i == 0 || events[i].mission_id != events[i - 1].mission_id) {
            bridge_mission(ground, events[i].mission_id);
        }
    }
}

void journal_flush(struct ground *ground)
{
    struct journal *journal = &ground->journal;
    size_t event_count = journal->event_count;
    struct error err;

    if (!has_work(ground) || !journal_can_store(ground)) {
        return;
    }
    if (!store(ground, &err)) {
        truncate_to(journal, event_count); /* the missions did not finish after all */
        journal_trouble(ground, &err);
        return;
    }
    FOR_EACH_MEMBER (member, ground) {
        member->unsaved = false;
        member->record.task_since_ms = 0;
    }
    journal->unchecked = false;
    journal->readings_delivered = false;
    journal->failing = false;
    publish_changed_missions(ground);
    truncate_to(journal, 0);
}

void journal_release(struct journal *journal)
{
    truncate_to(journal, 0);
    free(journal->events);
}
