#include "fcgi/events/feed.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "sql/missions/missions.h"
#include "sql/registry/tasks.h"
#include "sql/telemetry/arrivals.h"

enum { PAGE_BYTES = 32 << 10, CHANGES_PER_PAGE = 32 };

void feed_append_id(struct buffer *text, struct feed_cursor cursor)
{
    buffer_append_text(text, "id: ");
    buffer_append_integer(text, cursor.arrival);
    buffer_append_text(text, "_");
    buffer_append_integer(text, cursor.change);
    buffer_append_text(text, "\n");
}

bool feed_cursor_equals(struct feed_cursor a, struct feed_cursor b)
{
    return a.arrival == b.arrival && a.change == b.change;
}

/* Compact JSON has no line break, so each event's data is one line. */
static void begin_event(struct feed_page *page, const char *type, struct feed_event event)
{
    event.offset = page->text.length;
    page->events = memory_grow(page->events, &page->capacity, page->count + 1, sizeof event);
    page->events[page->count] = event;
    feed_append_id(&page->text, page->to);
    buffer_append_text(&page->text, "event: ");
    buffer_append_text(&page->text, type);
    buffer_append_text(&page->text, "\ndata: ");
}

static void end_event(struct feed_page *page)
{
    struct feed_event *event = &page->events[page->count++];

    buffer_append_text(&page->text, "\n\n");
    event->length = page->text.length - event->offset;
}

static bool add_arrival(void *context, const struct arrival *arrival)
{
    const struct stream_name *stream = &arrival->sample.stream;
    bool is_drone = stream->kind == STREAM_DRONE;
    struct feed_page *page = context;

    page->to.arrival = arrival->number;
    begin_event(
        page, is_drone ? "telemetry" : "reading",
        (struct feed_event){ stream->mission_id, stream->task_id, .drone_id = arrival->drone_id });
    sample_append_json(&arrival->sample, &page->text);
    end_event(page);
    return page->text.length < PAGE_BYTES;
}

static bool add_changes(struct feed_page *page, struct db *fleet, int64_t newest, struct error *err)
{
    json_t *changes = missions_changes(fleet, page->from.change, newest, CHANGES_PER_PAGE, err);

    for (size_t i = 0; i < json_array_size(changes); i++) {
        json_t *change = json_array_get(changes, i);
        page->to.change = json_integer_at(change, "number");
        json_object_del(change, "number");
        begin_event(page, "mission",
                    (struct feed_event){
                        .mission_id = json_integer_at(change, "missionId"),
                        .drone_id = json_integer_at(json_object_get(change, "event"), "droneId"),
                    });
        json_append_text(&page->text, change);
        end_event(page);
    }
    if (changes && json_array_size(changes) < CHANGES_PER_PAGE) {
        page->to.change = newest;
    }
    return json_discard(changes);
}

static bool add_arrivals(struct feed_page *page, struct db *telemetry, int64_t through,
                         struct error *err)
{
    size_t count_before = page->count;
    int64_t oldest;
    int64_t newest;

    if (!db_begin_reading(telemetry, err)) {
        return false;
    }
    bool ok = arrivals_range(telemetry, &oldest, &newest, err) &&
              arrivals_visit(telemetry, page->from.arrival, through, add_arrival, page, err);
    page->has_gap = ok && page->from.arrival + 1 < oldest;
    if (page->count == count_before) {
        page->to.arrival = through; /* the remaining samples have been deleted */
    }
    return db_end(telemetry, ok, err);
}

bool feed_load(struct feed_page *page, struct worker *worker, struct feed_cursor from,
               struct feed_cursor newest, struct error *err)
{
    page->from = page->to = from;
    page->text.length = page->count = 0;
    page->has_gap = false;

    bool ok = from.change >= newest.change || add_changes(page, worker->fleet, newest.change, err);
    /* If fleet.db is busy, the samples are still sent, and only the mission events wait. */
    return from.arrival < newest.arrival
               ? add_arrivals(page, worker->telemetry, newest.arrival, err)
               : ok;
}

void feed_page_free(struct feed_page *page)
{
    buffer_free(&page->text);
    free(page->events);
}

static bool is_about_drone(const struct feed_filter *filter, const struct feed_event *event,
                           struct db *fleet)
{
    const struct list_filter in_mission = { .limit = 1,
                                            .mission_id = event->mission_id,
                                            .drone_id = filter->drone_id };
    struct error err;

    if (event->drone_id || event->task_id) {
        return event->drone_id == filter->drone_id;
    }
    json_t *tasks = tasks_list(fleet, &in_mission, &err);
    bool takes_part = json_array_size(tasks) > 0;
    json_decref(tasks);
    return takes_part;
}

static bool is_about_task(int64_t task_id, const struct feed_event *event, struct db *fleet)
{
    const struct stream_name in_mission = { event->mission_id, .task_id = task_id };
    struct error err;

    return event->task_id ? event->task_id == task_id
                          : tasks_check_stream(fleet, &in_mission, &err);
}

static bool matches(const struct feed_filter *filter, const struct feed_event *event,
                    struct db *fleet)
{
    return (!filter->mission_id || filter->mission_id == event->mission_id) &&
           (!filter->task_id || is_about_task(filter->task_id, event, fleet)) &&
           (!filter->drone_id || is_about_drone(filter, event, fleet));
}

void feed_append_page(struct buffer *text, const struct feed_page *page,
                      const struct feed_filter *filter, struct db *fleet)
{
    if (page->has_gap) {
        buffer_append_text(text, FEED_GAP_EVENT);
    }
    for (size_t i = 0; i < page->count; i++) {
        if (matches(filter, &page->events[i], fleet)) {
            buffer_append(text, page->text.data + page->events[i].offset, page->events[i].length);
        }
    }
}
