#include "fcgi/http/lanes.h"

#include <pthread.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/memory.h"

/* A full lane in which no request has begun for this long is stalled. */
enum { STALLED_AFTER_MS = 5000 };

/* The places bound the program's threads, and its calls to a daemon. All the places but those of
 * LANE_SENDING, which calls nobody, must add up to less than MAX_CLIENTS in core/ipc/server.c, or
 * the ground could drop a command's connection. A waiting request costs about 20 KB. */
static const struct {
    size_t places;
    size_t max_waiting;
} LIMITS[LANE_COUNT] = {
    [LANE_ORDINARY] = { 16, 2000 }, [LANE_STOP] = { 16, 256 },    [LANE_RELEASE] = { 4, 256 },
    [LANE_MOVE] = { 8, 64 },        [LANE_FLEET] = { 8, 1000 },   [LANE_HEALTH] = { 4, 1000 },
    [LANE_FIELD] = { 16, 256 },     [LANE_PASSWORD] = { 4, 128 }, [LANE_LONG] = { 64, 0 },
    [LANE_SENDING] = { 64, 0 },     [LANE_UPLOAD] = { 2, 16 },
};

struct lane_state {
    size_t serving_count;
    size_t waiting_count;
    struct lane_entry *first;
    struct lane_entry *last;
    int64_t entered_ms; /* when lanes_try_enter last succeeded */
};

struct lanes {
    pthread_mutex_t lock;
    pthread_cond_t place_freed;
    size_t spare_descriptors;
    size_t waiting_count;
    struct lane_state states[LANE_COUNT];
};

struct lanes *lanes_new(size_t spare_descriptors)
{
    struct lanes *lanes = memory_new(1, sizeof *lanes);

    *lanes = (struct lanes){ PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                             .spare_descriptors = spare_descriptors };
    return lanes;
}

void lanes_free(struct lanes *lanes)
{
    free(lanes);
}

static bool take_place(struct lanes *lanes, enum lane lane)
{
    bool has_room = lanes->states[lane].serving_count < LIMITS[lane].places;

    lanes->states[lane].serving_count += has_room;
    return has_room;
}

static bool join_queue(struct lanes *lanes, struct lane_entry *entry)
{
    struct lane_state *state = &lanes->states[entry->lane];

    if (state->waiting_count >= LIMITS[entry->lane].max_waiting ||
        (entry->lane != LANE_STOP && lanes->waiting_count >= lanes->spare_descriptors)) {
        return false;
    }
    entry->next = NULL;
    *(state->first ? &state->last->next : &state->first) = entry;
    state->last = entry;
    state->waiting_count++;
    lanes->waiting_count++;
    return true;
}

enum lane_admission lanes_enter(struct lanes *lanes, struct lane_entry *entry)
{
    enum lane_admission admission = LANE_ADMITTED;

    pthread_mutex_lock(&lanes->lock);
    if (!take_place(lanes, entry->lane)) {
        admission = join_queue(lanes, entry) ? LANE_QUEUED : LANE_FULL;
    }
    pthread_mutex_unlock(&lanes->lock);
    return admission;
}

bool lanes_try_enter(struct lanes *lanes, enum lane lane, bool may_wait)
{
    struct lane_state *state = &lanes->states[lane];

    pthread_mutex_lock(&lanes->lock);
    bool has_place = take_place(lanes, lane);
    while (!has_place && may_wait && monotonic_ms() < state->entered_ms + STALLED_AFTER_MS) {
        int64_t until_ms = state->entered_ms + STALLED_AFTER_MS;
        const struct timespec until = { until_ms / 1000, until_ms % 1000 * 1000000 };
        pthread_cond_clockwait(&lanes->place_freed, &lanes->lock, CLOCK_MONOTONIC, &until);
        has_place = take_place(lanes, lane);
    }
    if (has_place) {
        state->entered_ms = monotonic_ms();
    }
    pthread_mutex_unlock(&lanes->lock);
    return has_place;
}

struct lane_entry *lanes_leave(struct lanes *lanes, enum lane lane)
{
    struct lane_state *state = &lanes->states[lane];

    pthread_mutex_lock(&lanes->lock);
    struct lane_entry *entry = state->first;
    if (entry) {
        state->first = entry->next;
        state->waiting_count--;
        lanes->waiting_count--;
    } else {
        state->serving_count--;
        pthread_cond_broadcast(&lanes->place_freed);
    }
    pthread_mutex_unlock(&lanes->lock);
    return entry;
}

void lanes_put_back(struct lanes *lanes, struct lane_entry *entry)
{
    struct lane_state *state = &lanes->states[entry->lane];

    pthread_mutex_lock(&lanes->lock);
    entry->next = state->first;
    state->last = state->first ? state->last : entry;
    state->first = entry;
    state->waiting_count++;
    lanes->waiting_count++;
    pthread_mutex_unlock(&lanes->lock);
}
