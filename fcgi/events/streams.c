#include "fcgi/events/streams.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "core/base/memory.h"
#include "core/ipc/net.h"
#include "sql/access/sessions.h"
#include "sql/missions/missions.h"
#include "sql/telemetry/arrivals.h"

/* Each stream keeps a descriptor open, and two of nginx's connections. */
enum { MAX_STREAMS = 500 };

enum {
    SAMPLES_PERIOD_MS = 5,
    CHANGES_PERIOD_MS = 50, /* each poll locks fleet.db, and delays its writers */
    SESSIONS_PERIOD_MS = 1000,
    FLEET_LOCK_TIMEOUT_MS = 20,
    WRITE_TIMEOUT_MS = 50,
    HEARTBEAT_MS = 15000, /* nginx ends a stream that is silent for a minute */
    LIFETIME_MS = 600000, /* after a reload, nginx's old workers wait for streams to end */
};

struct subscriber {
    FCGX_Request *fcgi;
    struct feed_filter filter;
    struct feed_cursor cursor;
    int64_t revocations;
    struct secret session_key;
    bool has_expired;
    int64_t opened_ms;
    int64_t written_ms;
    struct subscriber *next_pending;
};

struct streams {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake_up;
    /* `lock` guards `pending` and `stopping`. */
    struct subscriber *pending;
    bool stopping;
    atomic_int stream_count;

    /* Only the streams thread uses the rest. */
    struct subscriber *subscribers[MAX_STREAMS];
    struct pollfd sockets[MAX_STREAMS];
    size_t count;
    struct worker worker;
    struct feed_cursor newest;
    int64_t revocations;
    int64_t changes_due_ms;
    int64_t sessions_due_ms;
    struct feed_page page;
    bool has_page;
};

/* NULL unless the thread is running. It changes only while no worker thread runs. */
static struct streams *instance;

static bool write_now(struct subscriber *subscriber, const struct buffer *text)
{
    FCGX_Stream *out = subscriber->fcgi->out;

    subscriber->written_ms = monotonic_ms();
    return FCGX_PutStr(text->data, (int)text->length, out) >= 0 && FCGX_FFlush(out) == 0;
}

static void close_stream(struct streams *streams, struct subscriber *subscriber)
{
    /* Without this, libfcgi would wait two seconds for the other end to close. */
    shutdown(subscriber->fcgi->ipcFd, SHUT_RD);
    FCGX_Finish_r(subscriber->fcgi);
    FCGX_Free(subscriber->fcgi, true);
    free(subscriber->fcgi);
    free(subscriber);
    streams->stream_count--;
}

/* Takes over the pending subscribers, and sleeps while there are no subscribers at all. Returns
 * false when the thread is to stop. */
static bool add_pending(struct streams *streams)
{
    pthread_mutex_lock(&streams->lock);
    while (!streams->stopping && !streams->pending && streams->count == 0) {
        pthread_cond_wait(&streams->wake_up, &streams->lock);
    }
    for (; streams->pending; streams->pending = streams->pending->next_pending) {
        streams->subscribers[streams->count++] = streams->pending;
    }
    bool keeps_running = !streams->stopping;
    pthread_mutex_unlock(&streams->lock);
    return keeps_running;
}

/* An expiry changes no row, so the count of revocations does not show it. */
static void find_expired_sessions(struct streams *streams)
{
    struct error err;

    for (size_t i = 0; i < streams->count; i++) {
        struct subscriber *subscriber = streams->subscribers[i];
        struct caller caller = { 0 };
        if (!*subscriber->session_key.text) {
            continue;
        }
        if (!sessions_identify(streams->worker.fleet, subscriber->session_key.text, &caller,
                               &err)) {
            return;
        }
        subscriber->has_expired = !caller.kind;
    }
    streams->sessions_due_ms = monotonic_ms() + SESSIONS_PERIOD_MS;
}

/* If a database is busy, its newest position stays as it was until the next poll. */
static void poll_databases(struct streams *streams)
{
    struct error err;
    struct db *telemetry = worker_telemetry_db(&streams->worker, &err);
    int64_t oldest;
    int64_t newest;

    if (telemetry && arrivals_range(telemetry, &oldest, &newest, &err)) {
        streams->newest.arrival = newest;
    }
    if (monotonic_ms() >= streams->changes_due_ms && worker_fleet_db(&streams->worker, &err)) {
        streams->changes_due_ms = monotonic_ms() + CHANGES_PERIOD_MS;
        db_set_lock_timeout(streams->worker.fleet, FLEET_LOCK_TIMEOUT_MS);
        if (missions_newest_event(streams->worker.fleet, &newest, &err)) {
            streams->newest.change = newest;
        }
        if (sessions_count_revocations(streams->worker.fleet, &newest, &err)) {
            streams->revocations = newest;
            if (monotonic_ms() >= streams->sessions_due_ms) {
                find_expired_sessions(streams);
            }
        }
    }
    streams->has_page = false;
}

static bool is_behind(const struct streams *streams, const struct subscriber *subscriber)
{
    return subscriber->cursor.arrival < streams->newest.arrival ||
           subscriber->cursor.change < streams->newest.change;
}

/* Subscribers that are up to date all have the same cursor, so they share one loaded page. Returns
 * false if the page could not be loaded. */
static bool gather_events(struct streams *streams, struct subscriber *subscriber,
                          struct buffer *text)
{
    const struct feed_page *page = &streams->page;
    struct error err;

    if (!streams->has_page || !feed_cursor_equals(page->from, subscriber->cursor)) {
        streams->has_page =
            feed_load(&streams->page, &streams->worker, subscriber->cursor, streams->newest, &err);
    }
    if (!streams->has_page) {
        return false;
    }
    feed_append_page(text, page, &subscriber->filter, streams->worker.fleet);
    subscriber->cursor = page->to;
    return true;
}

/* Returns false if the stream must be closed. A subscriber whose socket is full is skipped, and
 * catches up later. */
static bool serve_subscriber(struct streams *streams, struct subscriber *subscriber, short events,
                             bool *has_more)
{
    struct buffer *text = &streams->worker.output;
    int64_t now_ms = monotonic_ms();

    if ((events & ~POLLOUT) || now_ms - subscriber->opened_ms >= LIFETIME_MS ||
        subscriber->revocations < streams->revocations || subscriber->has_expired) {
        return false;
    }
    if (!(events & POLLOUT)) {
        return true;
    }
    text->length = 0;
    if (is_behind(streams, subscriber) && gather_events(streams, subscriber, text)) {
        *has_more |= is_behind(streams, subscriber);
    }
    if (text->length == 0 && now_ms - subscriber->written_ms >= HEARTBEAT_MS) {
        feed_append_id(text, subscriber->cursor);
        buffer_append_text(text, "\n");
    }
    return text->length == 0 || write_now(subscriber, text);
}

/* Returns true if some subscriber is still behind, so that the caller should not sleep. */
static bool serve_all(struct streams *streams)
{
    bool has_more = false;
    size_t kept = 0;

    for (size_t i = 0; i < streams->count; i++) {
        streams->sockets[i] =
            (struct pollfd){ streams->subscribers[i]->fcgi->ipcFd, POLLOUT | POLLRDHUP, 0 };
    }
    poll(streams->sockets, streams->count, 0);
    for (size_t i = 0; i < streams->count; i++) {
        if (serve_subscriber(streams, streams->subscribers[i], streams->sockets[i].revents,
                             &has_more)) {
            streams->subscribers[kept++] = streams->subscribers[i];
        } else {
            close_stream(streams, streams->subscribers[i]);
        }
    }
    streams->count = kept;
    return has_more;
}

static void *run(void *context)
{
    struct streams *streams = context;

    while (add_pending(streams)) {
        poll_databases(streams);
        if (!serve_all(streams)) {
            poll(NULL, 0, SAMPLES_PERIOD_MS);
        }
    }
    while (streams->count > 0) {
        close_stream(streams, streams->subscribers[--streams->count]);
    }
    feed_page_free(&streams->page);
    worker_release(&streams->worker);
    return NULL;
}

bool streams_start(struct error *err)
{
    struct streams *streams = memory_new(1, sizeof *streams);

    pthread_mutex_init(&streams->lock, NULL);
    pthread_cond_init(&streams->wake_up, NULL);
    if (pthread_create(&streams->thread, NULL, run, streams) != 0) {
        error_set(err, ERROR_INTERNAL, "start_failed", "cannot start a thread");
        free(streams);
        return false;
    }
    instance = streams;
    return true;
}

bool streams_are_running(void)
{
    return instance;
}

void streams_stop(void)
{
    struct streams *streams = instance;

    pthread_mutex_lock(&streams->lock);
    streams->stopping = true;
    pthread_cond_signal(&streams->wake_up);
    pthread_mutex_unlock(&streams->lock);
    pthread_join(streams->thread, NULL);
    instance = NULL;
    free(streams);
}

bool streams_adopt(struct transport *transport, const struct subscription *subscription,
                   const struct buffer *opening, struct error *err)
{
    struct streams *streams = instance;

    if (streams->stream_count++ >= MAX_STREAMS) {
        streams->stream_count--;
        return FAIL(err, ERROR_UNAVAILABLE, "too_many_streams", "%d event streams are open already",
                    MAX_STREAMS);
    }
    FCGX_Request *fcgi = transport_hand_over(transport);
    struct subscriber *subscriber = memory_new(1, sizeof *subscriber);
    *subscriber = (struct subscriber){ fcgi,
                                       subscription->filter,
                                       subscription->cursor,
                                       subscription->revocations,
                                       subscription->session_key,
                                       .opened_ms = monotonic_ms() };
    net_set_timeout(fcgi->ipcFd, WRITE_TIMEOUT_MS);
    write_now(subscriber, opening); /* the thread notices if the client has gone */

    pthread_mutex_lock(&streams->lock);
    subscriber->next_pending = streams->pending;
    streams->pending = subscriber;
    pthread_cond_signal(&streams->wake_up);
    pthread_mutex_unlock(&streams->lock);
    return true;
}
