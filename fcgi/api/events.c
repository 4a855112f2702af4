/* /events: opens a stream of Server-Sent Events. */
#include "core/base/memory.h"
#include "fcgi/access/identity.h"
#include "fcgi/api/handlers.h"
#include "fcgi/events/streams.h"
#include "fcgi/http/reply.h"
#include "fcgi/shared/paging.h"
#include "sql/access/sessions.h"
#include "sql/missions/missions.h"
#include "sql/telemetry/arrivals.h"

enum { MAX_BACKLOG_PAGES = 100 };

/* The ids are not checked against the registry, because a client may subscribe before the drone has
 * sent anything. */
static bool read_filter(const struct request *request, struct feed_filter *filter,
                        struct error *err)
{
    return request_id(request, "missionId", &filter->mission_id, err) &&
           request_id(request, "taskId", &filter->task_id, err) &&
           request_id(request, "droneId", &filter->drone_id, err);
}

static bool find_newest(struct request *request, struct db *fleet, struct feed_cursor *newest,
                        struct error *err)
{
    struct db *telemetry = request_telemetry_db(request, err);
    int64_t oldest;

    return telemetry && arrivals_range(telemetry, &oldest, &newest->arrival, err) &&
           missions_newest_event(fleet, &newest->change, err);
}

/* A CGI program cannot keep the stream open. It sends the events that exist and ends, and the
 * browser then reconnects by itself. */
static bool append_backlog(struct request *request, const struct feed_filter *filter,
                           struct feed_cursor cursor, struct feed_cursor newest,
                           struct buffer *text, struct error *err)
{
    struct feed_page page = { .to = cursor };
    bool ok = true;

    for (int count = 0; ok && count < MAX_BACKLOG_PAGES && !feed_cursor_equals(page.to, newest);
         count++) {
        ok = feed_load(&page, request->worker, page.to, newest, err);
        feed_append_page(text, &page, filter, request->worker->fleet);
    }
    feed_append_id(text, page.to);
    buffer_append_text(text, "\n");
    feed_page_free(&page);
    return ok;
}

bool events_open(struct request *request, struct error *err)
{
    /* A browser that reconnects sends Last-Event-ID along with its original query, so the header
     * takes precedence over ?cursor. */
    const char *resumed = request_variable(request, "HTTP_LAST_EVENT_ID");
    struct db *fleet = request_fleet_db(request, err);
    struct feed_filter filter = { 0 };
    struct feed_cursor newest;

    if (!fleet || !read_filter(request, &filter, err) ||
        !find_newest(request, fleet, &newest, err)) {
        return false;
    }
    int64_t parts[] = { newest.arrival, newest.change };
    if (!paging_read_cursor(*resumed ? resumed : request_text(request, "cursor"), parts,
                            COUNT_OF(parts), err)) {
        return false;
    }
    /* A cursor beyond the newest event came from a database that has since been replaced. */
    bool is_stale = parts[0] > newest.arrival || parts[1] > newest.change;
    struct feed_cursor cursor = is_stale ? newest : (struct feed_cursor){ parts[0], parts[1] };
    struct buffer *opening =
        reply_begin(request, HTTP_OK, "text/event-stream", "X-Accel-Buffering: no\r\n");

    buffer_append_text(opening, "retry: 1000\n");
    feed_append_id(opening, cursor);
    buffer_append_text(opening, is_stale ? FEED_GAP_EVENT : "\n");
    if (!streams_are_running()) {
        return append_backlog(request, &filter, cursor, newest, opening, err);
    }
    struct subscription subscription = { .filter = filter, .cursor = cursor };
    if (request->caller.user_id) {
        subscription.session_key = identity_cookie(request);
    }
    /* The streams thread notices only the revocations that come after the count was read. So the
     * caller is checked again after that read, to catch a revocation just before it. */
    return sessions_count_revocations(fleet, &subscription.revocations, err) &&
           identity_check_again(request, err) &&
           streams_adopt(&request->transport, &subscription, opening, err);
}
