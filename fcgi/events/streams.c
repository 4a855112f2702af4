#include "fcgi/events/streams.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "core/base/memory.h"
#include "core/base/net.h"
#include "sql/access/sessions.h"
#include "sql/missions/missions.h"
#include "sql/telemetry/arrivals.h"

/* Well under the 1,024 descriptors that libfcgi's select() can take. */
enum { MAX_STREAMS = 500 };

enum {
    SAMPLES_PERIOD_MS = 5,
    CHANGES_PERIOD_MS = 50, /* asking takes a lock on fleet.db that its writers wait for */
    FLEET_PATIENCE_MS = 20,
    WRITE_TIMEOUT_MS = 50,
    HEARTBEAT_MS = 15000, /* nginx ends a stream that is silent for a minute */
    LIFETIME_MS = 600000, /* a reloaded nginx keeps its old workers until their streams end */
};

struct subscriber {
    FCGX_Request *fcgi;
    struct feed_filter filter;
    struct feed_cursor cursor;
    int64_t revocations;
    int64_t opened_ms;
    int64_t written_ms;
    struct subscriber *next_newcomer;
};

struct hub {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t has_news;
    struct subscriber *newcomers; /* under the lock, like the next */
    bool stopping;
    atomic_int stream_count;

    /* The thread's own. */
    struct subscriber *subscribers[MAX_STREAMS];
    struct pollfd sockets[MAX_STREAMS];
    size_t count;
    struct worker worker;
    struct feed_cursor newest;
    int64_t revocations;
    int64_t changes_due_ms;
    struct feed_page page;
    bool has_page;
};

static bool write_now(struct subscriber *subscriber, const struct buffer *text)
{
    FCGX_Stream *out = subscriber->fcgi->out;

    subscriber->written_ms = monotonic_ms();
    return FCGX_PutStr(text->data, (int)text->length, out) >= 0 && FCGX_FFlush(out) == 0;
}

static void dismiss(struct hub *hub, struct subscriber *subscriber)
{
    /* Or else libfcgi would wait two seconds for the other end to close. */
    shutdown(subscriber->fcgi->ipcFd, SHUT_RD);
    FCGX_Finish_r(subscriber->fcgi);
    FCGX_Free(subscriber->fcgi, true);
    free(subscriber->fcgi);
    free(subscriber);
    hub->stream_count--;
}

/* Sleeps while there is nobody to feed. False when it is time to stop. */
static bool admit_newcomers(struct hub *hub)
{
    pthread_mutex_lock(&hub->lock);
    while (!hub->stopping && !hub->newcomers && hub->count == 0) {
        pthread_cond_wait(&hub->has_news, &hub->lock);
    }
    for (; hub->newcomers; hub->newcomers = hub->newcomers->next_newcomer) {
        hub->subscribers[hub->count++] = hub->newcomers;
    }
    bool goes_on = !hub->stopping;
    pthread_mutex_unlock(&hub->lock);
    return goes_on;
}

/* A database that does not answer has no news, this time. */
static void look_for_news(struct hub *hub)
{
    struct error err;
    struct db *telemetry = worker_telemetry(&hub->worker, &err);
    int64_t oldest;
    int64_t newest;

    if (telemetry && arrivals_range(telemetry, &oldest, &newest, &err)) {
        hub->newest.arrival = newest;
    }
    if (monotonic_ms() >= hub->changes_due_ms && worker_fleet(&hub->worker, &err)) {
        hub->changes_due_ms = monotonic_ms() + CHANGES_PERIOD_MS;
        db_set_patience(hub->worker.fleet, FLEET_PATIENCE_MS);
        if (missions_newest_event(hub->worker.fleet, &newest, &err)) {
            hub->newest.change = newest;
        }
        if (sessions_count_revocations(hub->worker.fleet, &newest, &err)) {
            hub->revocations = newest;
        }
    }
    hub->has_page = false;
}

static bool is_behind(const struct hub *hub, const struct subscriber *subscriber)
{
    return subscriber->cursor.arrival < hub->newest.arrival ||
           subscriber->cursor.change < hub->newest.change;
}

/* Those that keep up are all at one cursor, and share a page. Returns whether the cursor moved. */
static bool gather_events(struct hub *hub, struct subscriber *subscriber, struct buffer *text)
{
    const struct feed_page *page = &hub->page;
    struct error err;

    if (!hub->has_page || !feed_cursor_equals(page->from, subscriber->cursor)) {
        hub->has_page = feed_load(&hub->page, &hub->worker, subscriber->cursor, hub->newest, &err);
    }
    if (!hub->has_page) {
        return false;
    }
    feed_append_page(text, page, &subscriber->filter, hub->worker.fleet);
    subscriber->cursor = page->to;
    return true;
}

/* Returns whether the stream goes on. One whose socket is full just falls behind. */
static bool feed(struct hub *hub, struct subscriber *subscriber, short events, bool *has_more)
{
    struct buffer *text = &hub->worker.output;
    int64_t now_ms = monotonic_ms();

    if ((events & ~POLLOUT) || now_ms - subscriber->opened_ms >= LIFETIME_MS ||
        subscriber->revocations < hub->revocations) {
        return false;
    }
    if (!(events & POLLOUT)) {
        return true;
    }
    text->length = 0;
    if (is_behind(hub, subscriber) && gather_events(hub, subscriber, text)) {
        *has_more |= is_behind(hub, subscriber);
    }
    if (text->length == 0 && now_ms - subscriber->written_ms >= HEARTBEAT_MS) {
        feed_append_id(text, subscriber->cursor);
        buffer_append_text(text, "\n");
    }
    return text->length == 0 || write_now(subscriber, text);
}

/* Returns whether someone could take more at once. */
static bool feed_all(struct hub *hub)
{
    bool has_more = false;
    size_t kept = 0;

    for (size_t i = 0; i < hub->count; i++) {
        hub->sockets[i] =
            (struct pollfd){ hub->subscribers[i]->fcgi->ipcFd, POLLOUT | POLLRDHUP, 0 };
    }
    poll(hub->sockets, hub->count, 0);
    for (size_t i = 0; i < hub->count; i++) {
        if (feed(hub, hub->subscribers[i], hub->sockets[i].revents, &has_more)) {
            hub->subscribers[kept++] = hub->subscribers[i];
        } else {
            dismiss(hub, hub->subscribers[i]);
        }
    }
    hub->count = kept;
    return has_more;
}

static void *run(void *context)
{
    struct hub *hub = context;

    while (admit_newcomers(hub)) {
        look_for_news(hub);
        if (!feed_all(hub)) {
            poll(NULL, 0, SAMPLES_PERIOD_MS);
        }
    }
    while (hub->count > 0) {
        dismiss(hub, hub->subscribers[--hub->count]);
    }
    feed_page_free(&hub->page);
    worker_release(&hub->worker);
    return NULL;
}

struct hub *hub_start(struct error *err)
{
    struct hub *hub = memory_new(1, sizeof *hub);

    pthread_mutex_init(&hub->lock, NULL);
    pthread_cond_init(&hub->has_news, NULL);
    if (pthread_create(&hub->thread, NULL, run, hub) != 0) {
        error_set(err, ERROR_INTERNAL, "start_failed", "cannot start a thread");
        free(hub);
        return NULL;
    }
    return hub;
}

void hub_stop(struct hub *hub)
{
    pthread_mutex_lock(&hub->lock);
    hub->stopping = true;
    pthread_cond_signal(&hub->has_news);
    pthread_mutex_unlock(&hub->lock);
    pthread_join(hub->thread, NULL);
    free(hub);
}

bool hub_adopt(struct hub *hub, FCGX_Request *fcgi, const struct subscription *subscription,
               const struct buffer *opening, struct error *err)
{
    if (hub->stream_count++ >= MAX_STREAMS) {
        hub->stream_count--;
        return FAIL(err, ERROR_UNAVAILABLE, "too_many_streams", "%d event streams are open already",
                    MAX_STREAMS);
    }
    struct subscriber *subscriber = memory_new(1, sizeof *subscriber);
    *subscriber = (struct subscriber){ fcgi, subscription->filter, subscription->cursor,
                                       subscription->revocations, .opened_ms = monotonic_ms() };
    net_set_timeout(fcgi->ipcFd, WRITE_TIMEOUT_MS);
    write_now(subscriber, opening); /* if the client has gone, the thread finds that out */

    pthread_mutex_lock(&hub->lock);
    subscriber->next_newcomer = hub->newcomers;
    hub->newcomers = subscriber;
    pthread_cond_signal(&hub->has_news);
    pthread_mutex_unlock(&hub->lock);
    return true;
}
