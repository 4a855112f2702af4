#include "ground/missions/scheduler.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"

/* Landing and taking off again takes longer than this. */
enum { WORTH_HOVERING_MS = 90000 };

/* A standing request keeps its place until another standing request is this much more overdue. */
enum { STANDING_HEAD_START_MS = 60000 };

enum { LONGEST_CHOICE_MS = 20000 };

/* Missions are compared by these keys, from the first to the last. The lower key wins. The manual
 * gives the same order in words. */
enum sort_key {
    KEY_NOT_HOLDING_FLEET,
    KEY_LOWER_PRIORITY,
    KEY_STANDING,
    KEY_NOT_STARTED,
    KEY_STANDING_DUE,
    KEY_DEADLINE,
    KEY_QUEUED,
    KEY_ID,
    KEY_COUNT
};

struct place {
    int64_t keys[KEY_COUNT];
    const struct queued_mission *mission;
};

/* A paused mission is passed over, unless it was paused while it was flying. */
static bool is_candidate(const struct queued_mission *mission, int64_t now_ms)
{
    return mission->first_due_ms <= now_ms && (!mission->is_paused || mission->holds_fleet);
}

/* The keys that depend on the other missions are left at 0. */
static struct place place_by_age(const struct queued_mission *mission)
{
    return (struct place){ { [KEY_NOT_HOLDING_FLEET] = !mission->is_paused,
                             [KEY_LOWER_PRIORITY] = -mission->priority,
                             [KEY_STANDING] = mission->is_standing,
                             [KEY_QUEUED] = mission->queued_ms,
                             [KEY_ID] = mission->id },
                           mission };
}

static int compare_places(const void *a, const void *b)
{
    const int64_t *first = ((const struct place *)a)->keys;
    const int64_t *second = ((const struct place *)b)->keys;

    for (size_t key = 0; key < KEY_COUNT; key++) {
        if (first[key] != second[key]) {
            return first[key] < second[key] ? -1 : 1;
        }
    }
    return 0;
}

/* A mission counts as started if a later request of its rank has started. It would otherwise lose
 * its place to every mission that begins with a vehicle that it cannot use. */
static void complete_keys(struct place *by_age, size_t count)
{
    bool has_started = false;

    for (size_t i = count; i-- > 0;) {
        const struct queued_mission *mission = by_age[i].mission;
        int64_t *keys = by_age[i].keys;
        int64_t head_start_ms = mission->has_vehicles ? STANDING_HEAD_START_MS : 0;
        bool is_same_rank =
            i + 1 < count && memcmp(keys, by_age[i + 1].keys, KEY_NOT_STARTED * sizeof *keys) == 0;
        has_started = mission->is_started || (has_started && is_same_rank);
        keys[KEY_NOT_STARTED] = !mission->is_standing && !has_started;
        keys[KEY_STANDING_DUE] = mission->is_standing ? mission->first_due_ms - head_start_ms : 0;
        keys[KEY_DEADLINE] = mission->deadline_ms;
    }
}

static void lower_to(int64_t *time_ms, int64_t other_ms)
{
    *time_ms = other_ms < *time_ms ? other_ms : *time_ms;
}

static void note_wake_times(struct scheduler *scheduler, const struct queued_mission *mission)
{
    if (mission->is_standing && !mission->is_paused) {
        lower_to(&scheduler->next_due_ms, mission->next_due_ms);
        for (size_t id = 0; id < SCHEDULER_VEHICLE_IDS; id++) {
            if (mission->vehicles >> id & 1) {
                lower_to(&scheduler->vehicle_due_ms[id], mission->next_due_ms);
            }
        }
    }
    if (mission->first_due_ms != MISSION_NEVER_MS) {
        lower_to(&scheduler->next_deadline_ms, mission->deadline_ms);
    }
}

struct queued_mission *scheduler_line_up(struct scheduler *scheduler,
                                         const struct queued_mission *missions, size_t count,
                                         int64_t now_ms, size_t *line_length)
{
    struct place *places = memory_new(count + 1, sizeof *places);
    size_t length = 0;

    scheduler->next_due_ms = MISSION_NEVER_MS;
    scheduler->next_deadline_ms = MISSION_NEVER_MS;
    scheduler->has_overdue = false;
    for (size_t id = 0; id < SCHEDULER_VEHICLE_IDS; id++) {
        scheduler->vehicle_due_ms[id] = MISSION_NEVER_MS;
    }
    for (size_t i = 0; i < count; i++) {
        if (missions[i].deadline_ms <= now_ms) {
            scheduler->has_overdue |= missions[i].first_due_ms != MISSION_NEVER_MS;
            continue;
        }
        note_wake_times(scheduler, &missions[i]);
        if (is_candidate(&missions[i], now_ms)) {
            places[length++] = place_by_age(&missions[i]);
        }
    }
    qsort(places, length, sizeof *places, compare_places);
    complete_keys(places, length);
    qsort(places, length, sizeof *places, compare_places);

    struct queued_mission *line = memory_new(length, sizeof *line);
    for (size_t i = 0; i < length; i++) {
        line[i] = *places[i].mission;
    }
    free(places);
    *line_length = length;
    return line;
}

void scheduler_choose_again_at(struct scheduler *scheduler, int64_t time_ms)
{
    lower_to(&scheduler->next_due_ms, time_ms);
}

void scheduler_invalidate(struct scheduler *scheduler)
{
    scheduler->is_stale = true;
    scheduler->has_changed_again = true;
}

bool scheduler_poll(struct scheduler *scheduler, int64_t now_ms)
{
    scheduler->is_stale |=
        now_ms >= scheduler->next_due_ms || now_ms >= scheduler->next_deadline_ms;
    if (scheduler->is_stale && !scheduler->stale_since_ms) {
        scheduler->stale_since_ms = now_ms;
    }
    return scheduler->is_stale;
}

struct scheduler scheduler_begin_choice(struct scheduler *scheduler)
{
    scheduler->has_changed_again = false;
    return *scheduler;
}

void scheduler_confirm(struct scheduler *scheduler, const struct scheduler *chosen_with)
{
    scheduler->is_stale = scheduler->has_changed_again;
    scheduler->stale_since_ms = 0;
    scheduler->next_due_ms = chosen_with->next_due_ms;
    scheduler->next_deadline_ms = chosen_with->next_deadline_ms;
    memcpy(scheduler->vehicle_due_ms, chosen_with->vehicle_due_ms,
           sizeof scheduler->vehicle_due_ms);
}

bool scheduler_is_choosing(const struct scheduler *scheduler, int64_t now_ms)
{
    return scheduler->is_stale &&
           (!scheduler->stale_since_ms || now_ms - scheduler->stale_since_ms < LONGEST_CHOICE_MS);
}

void scheduler_linger(struct scheduler *scheduler, uint64_t vehicles, int64_t now_ms,
                      double linger_s)
{
    for (size_t id = 0; id < SCHEDULER_VEHICLE_IDS; id++) {
        if (vehicles >> id & 1) {
            scheduler->linger_until_ms[id] = now_ms + llround(1000 * linger_s);
        }
    }
}

bool scheduler_expects_work(const struct scheduler *scheduler, uint32_t vehicle_id, int64_t now_ms)
{
    return now_ms < scheduler->linger_until_ms[vehicle_id] ||
           (!scheduler->is_stale &&
            scheduler->vehicle_due_ms[vehicle_id] - now_ms < WORTH_HOVERING_MS);
}
