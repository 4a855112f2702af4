#include "ground/missions/scheduler.h"

#include <math.h>

/* Landing and taking off again takes longer than this. */
enum { WORTH_HOVERING_MS = 90000 };

/* A standing request keeps the fleet until another standing request is this much more overdue. */
enum { STANDING_HEAD_START_MS = 60000 };

enum { LONGEST_CHOICE_MS = 20000 };

/* Missions are compared by these keys, from the first to the last. The lower key wins. The manual
 * gives the same order in words. */
enum sort_key {
    KEY_NOT_HOLDING_FLEET,
    KEY_NO_VEHICLE,
    KEY_LOWER_PRIORITY,
    KEY_STANDING,
    KEY_NOT_STARTED,
    KEY_STANDING_DUE,
    KEY_DEADLINE,
    KEY_QUEUED,
    KEY_ID,
    KEY_COUNT
};

struct sort_keys {
    int64_t values[KEY_COUNT];
};

/* A paused mission is passed over, unless it was paused while it had the fleet. After a restart no
 * mission is current, so any such mission gets the fleet back. */
static bool is_candidate(const struct queued_mission *mission, int64_t now_ms, int64_t current_id)
{
    bool keeps_fleet = mission->holds_fleet && (current_id == 0 || current_id == mission->id);

    return mission->first_due_ms <= now_ms && (!mission->is_paused || keeps_fleet);
}

static struct sort_keys sort_keys_of(const struct queued_mission *mission, int64_t current_id,
                                     uint64_t available)
{
    int64_t head_start_ms = mission->id == current_id ? STANDING_HEAD_START_MS : 0;

    return (struct sort_keys){ {
        /* A paused mission is a candidate only if it was paused while it had the fleet. */
        [KEY_NOT_HOLDING_FLEET] = !mission->is_paused,
        [KEY_NO_VEHICLE] = !(mission->vehicles & available),
        [KEY_LOWER_PRIORITY] = -mission->priority,
        [KEY_STANDING] = mission->is_standing,
        [KEY_NOT_STARTED] = !mission->is_standing && !mission->is_started,
        [KEY_STANDING_DUE] = mission->is_standing ? mission->first_due_ms - head_start_ms : 0,
        [KEY_DEADLINE] = mission->deadline_ms,
        [KEY_QUEUED] = mission->queued_ms,
        [KEY_ID] = mission->id,
    } };
}

static bool comes_before(const struct sort_keys *a, const struct sort_keys *b)
{
    for (size_t key = 0; key < KEY_COUNT; key++) {
        if (a->values[key] != b->values[key]) {
            return a->values[key] < b->values[key];
        }
    }
    return false;
}

static void note_wake_times(struct scheduler *scheduler, const struct queued_mission *mission)
{
    bool has_open_point = mission->first_due_ms != MISSION_NEVER_MS;

    if (mission->is_standing && !mission->is_paused &&
        mission->next_due_ms < scheduler->next_due_ms) {
        scheduler->next_due_ms = mission->next_due_ms;
    }
    if (has_open_point && mission->deadline_ms < scheduler->next_deadline_ms) {
        scheduler->next_deadline_ms = mission->deadline_ms;
    }
}

int64_t scheduler_choose(struct scheduler *scheduler, const struct queued_mission *missions,
                         size_t count, int64_t now_ms, int64_t current_id, uint64_t available)
{
    struct sort_keys best = { 0 };
    int64_t best_id = 0;

    scheduler->next_due_ms = MISSION_NEVER_MS;
    scheduler->next_deadline_ms = MISSION_NEVER_MS;
    scheduler->has_overdue = false;
    for (size_t i = 0; i < count; i++) {
        if (missions[i].deadline_ms <= now_ms) {
            scheduler->has_overdue |= missions[i].first_due_ms != MISSION_NEVER_MS;
            continue;
        }
        note_wake_times(scheduler, &missions[i]);
        if (!is_candidate(&missions[i], now_ms, current_id)) {
            continue;
        }
        const struct sort_keys keys = sort_keys_of(&missions[i], current_id, available);
        if (!best_id || comes_before(&keys, &best)) {
            best = keys;
            best_id = missions[i].id;
        }
    }
    return best_id;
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
}

bool scheduler_is_choosing(const struct scheduler *scheduler, int64_t now_ms)
{
    return scheduler->is_stale &&
           (!scheduler->stale_since_ms || now_ms - scheduler->stale_since_ms < LONGEST_CHOICE_MS);
}

void scheduler_linger(struct scheduler *scheduler, int64_t now_ms, double linger_s)
{
    scheduler->linger_until_ms = now_ms + llround(1000 * linger_s);
}

void scheduler_stop_lingering(struct scheduler *scheduler)
{
    scheduler->linger_until_ms = 0;
}

bool scheduler_expects_work(const struct scheduler *scheduler, int64_t now_ms)
{
    return now_ms < scheduler->linger_until_ms ||
           (!scheduler->is_stale && scheduler->next_due_ms - now_ms < WORTH_HOVERING_MS);
}
