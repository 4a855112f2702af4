#include "fcgi/access/audit_queue.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"

enum { MAX_ENTRIES = 10000, MAX_BATCH = 200, MAX_TEXT_BYTES = 600 };

/* The flush must end well within the ten seconds that `bandada up` gives a program to stop. */
enum { WAIT_S = 1, FLUSH_MS = 5000 };

/* A commit that waits for a long read keeps new readers out meanwhile. So it gives up soon, and the
 * pause after it is as long again, which outlasts the 100 ms between a waiting reader's tries. */
enum { LOCK_TIMEOUT_MS = 150, RETRY_AFTER_LOCK_MS = 20, RETRY_AFTER_FAULT_MS = 500 };

struct queued {
    struct audit_entry entry; /* owns its texts */
    struct queued *next;
};

static struct {
    pthread_mutex_t lock; /* guards the rest, and is never held during a write */
    pthread_cond_t has_news;
    struct queued *first; /* only the writer removes entries */
    struct queued *last;
    int64_t added_count;
    int64_t removed_count;
    bool has_writer;
    bool is_failing;
    int64_t give_up_at_ms; /* 0 until the flush */
} queue = { PTHREAD_MUTEX_INITIALIZER, .has_news = PTHREAD_COND_INITIALIZER };

static char *copy_of(const char *text)
{
    char shortened[MAX_TEXT_BYTES];

    if (!text) {
        return NULL;
    }
    text_copy(shortened, sizeof shortened, text);
    return text_format("%s", shortened);
}

static void remove_first(void)
{
    struct queued *queued = queue.first;

    queue.first = queued->next;
    queue.removed_count++;
    free((char *)queued->entry.actor);
    free((char *)queued->entry.address);
    free((char *)queued->entry.action);
    free((char *)queued->entry.detail);
    free((char *)queued->entry.refusal);
    free(queued);
}

static bool store(const struct audit_entry *entries, size_t count, struct error *err)
{
    struct db *fleet = db_open_fleet_unless_locked(DATA_FLEET_DB, err);

    if (!fleet) {
        return false;
    }
    db_set_lock_timeout(fleet, LOCK_TIMEOUT_MS);
    bool ok = db_begin(fleet, err);
    if (ok) {
        for (size_t i = 0; ok && i < count; i++) {
            ok = audit_store(fleet, &entries[i], err);
        }
        ok = db_end(fleet, ok, err);
    }
    db_close(fleet);
    return ok;
}

/* Called with the lock held, and releases it meanwhile. */
static void write_batch(void)
{
    struct audit_entry batch[MAX_BATCH];
    size_t count = 0;
    struct error err;

    for (struct queued *each = queue.first; each && count < MAX_BATCH; each = each->next) {
        batch[count++] = each->entry;
    }
    bool was_failing = queue.is_failing;
    pthread_mutex_unlock(&queue.lock);
    int64_t started_ms = monotonic_ms();
    bool ok = store(batch, count, &err);
    bool has_waited = monotonic_ms() - started_ms >= LOCK_TIMEOUT_MS;
    /* A lock is brief as a rule, so those who wait for their entry go on waiting. */
    bool is_failing = !ok && strcmp(err.code, "database_busy") != 0;
    if (is_failing && !was_failing) {
        log_warning("audit entries are kept in memory until they can be stored: %s", err.message);
    }
    pthread_mutex_lock(&queue.lock);

    for (size_t i = 0; ok && i < count; i++) {
        remove_first();
    }
    queue.is_failing = is_failing;
    pthread_cond_broadcast(&queue.has_news);
    if (!ok) {
        int pause_ms = has_waited ? LOCK_TIMEOUT_MS : RETRY_AFTER_LOCK_MS;
        pthread_mutex_unlock(&queue.lock);
        poll(NULL, 0, is_failing ? RETRY_AFTER_FAULT_MS : pause_ms);
        pthread_mutex_lock(&queue.lock);
    }
}

static void *write_entries(void *unused)
{
    pthread_mutex_lock(&queue.lock);
    while (queue.first && (!queue.give_up_at_ms || monotonic_ms() < queue.give_up_at_ms)) {
        write_batch();
    }
    queue.has_writer = false;
    pthread_cond_broadcast(&queue.has_news);
    pthread_mutex_unlock(&queue.lock);
    return unused;
}

/* If no thread can be started, the next entry or the flush tries again. */
static void start_writer(void)
{
    pthread_t thread;

    if (queue.first && !queue.has_writer &&
        pthread_create(&thread, NULL, write_entries, NULL) == 0) {
        pthread_detach(thread);
        queue.has_writer = true;
    }
}

void audit_queue_add(const struct audit_entry *entry)
{
    static const struct clock real_time = { .rate = 1 };

    pthread_mutex_lock(&queue.lock);
    bool has_room =
        queue.added_count - queue.removed_count < (entry->refusal ? MAX_ENTRIES / 2 : MAX_ENTRIES);
    if (has_room) {
        struct queued *queued = memory_new(1, sizeof *queued);
        queued->entry = (struct audit_entry){ copy_of(entry->actor),   copy_of(entry->address),
                                              copy_of(entry->action),  copy_of(entry->detail),
                                              copy_of(entry->refusal), clock_now_ms(&real_time) };
        *(queue.first ? &queue.last->next : &queue.first) = queued;
        queue.last = queued;
        queue.added_count++;
    }
    start_writer();
    pthread_mutex_unlock(&queue.lock);
    if (!has_room) {
        audit_add(NULL, entry);
    }
}

void audit_queue_wait(void)
{
    struct timespec until;
    int result = 0;

    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += WAIT_S;
    pthread_mutex_lock(&queue.lock);
    int64_t wanted_count = queue.added_count;
    while (result == 0 && queue.removed_count < wanted_count && !queue.is_failing) {
        result = pthread_cond_clockwait(&queue.has_news, &queue.lock, CLOCK_MONOTONIC, &until);
    }
    pthread_mutex_unlock(&queue.lock);
}

void audit_queue_flush(void)
{
    pthread_mutex_lock(&queue.lock);
    queue.give_up_at_ms = monotonic_ms() + FLUSH_MS;
    start_writer();
    while (queue.has_writer) {
        pthread_cond_wait(&queue.has_news, &queue.lock);
    }
    while (queue.first) {
        audit_add(NULL, &queue.first->entry);
        remove_first();
    }
    pthread_mutex_unlock(&queue.lock);
}
