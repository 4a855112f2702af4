#include "ground/missions/scheduler.h"

#include <inttypes.h>

#include "ground/assign/replanning.h"
#include "ground/fleet/fleet_vehicle.h"
#include "ground/missions/progress.h"
#include "ground/record/journal.h"

/* Landing and taking off again takes longer than this. */
enum { WORTH_HOVERING_MS = 90000 };

enum { WORTH_FINISHING_MS = 20000, REPORTING_MS = 3000 };

/* A swarm that cannot be heard is still at work. */
static uint64_t available_vehicles(struct ground *ground)
{
    uint64_t vehicles = 0;

    FOR_EACH_MEMBER (member, ground) {
        bool is_available =
            member_is_available(ground, member) || member->record.duty == DUTY_SWARM;
        vehicles |= (uint64_t)is_available << member->record.id;
    }
    return vehicles;
}

static bool expire(struct ground *ground, struct error *err)
{
    struct mission_event event = { .time_ms = ground->now_ms,
                                   .code = "deadline_passed",
                                   .message = "Its deadline has passed." };

    while (missions_expire_one(ground->config.fleet, ground->now_ms, &event.mission_id, err)) {
        if (!event.mission_id) {
            return true;
        }
        journal_add(ground, &event);
        if (event.mission_id == ground->mission.id) {
            double linger_s = ground->mission.terms.linger_s;
            progress_drop_mission(ground);
            ground->linger_until_ms = ground->now_ms + llround(1000 * linger_s);
        }
    }
    return false;
}

/* One that has nearly finished measuring is left to, and its result still counts. */
static void free_member(struct ground *ground, struct member *member, double dwell_s)
{
    int64_t done_ms = member->measuring_since_ms + llround(1000 * dwell_s);

    member_set_duty(member, DUTY_FREE, 0);
    if (member_acknowledged(member) && member->status.mode == MODE_MEASURING &&
        done_ms - ground->now_ms <= WORTH_FINISHING_MS) {
        member->finishing_until_ms = done_ms + REPORTING_MS;
    }
}

static void free_members_whose_point_is_not_open(struct ground *ground, double dwell_s)
{
    FOR_EACH_MEMBER (member, ground) {
        bool is_open = member->record.mission_id == ground->mission.id &&
                       progress_find_point(ground, member->record.point_id);
        if (member->record.duty == DUTY_MEASURE && !is_open) {
            free_member(ground, member, dwell_s);
        }
    }
}

static void bring_up_to_date(struct ground *ground, struct open_mission *fresh)
{
    const struct open_mission *stale = &ground->mission;
    size_t at = 0;

    /* Both are in request order, and points only fall due in between. */
    for (size_t i = 0; i < fresh->point_count && at < stale->point_count; i++) {
        if (fresh->points[i].id == stale->points[at].id) {
            fresh->points[i].failed_attempts = stale->points[at++].failed_attempts;
        }
    }
    if (fresh->point_count != stale->point_count) {
        planning_refresh(ground);
    }
}

static bool open_mission(struct ground *ground, int64_t mission_id, struct error *err)
{
    double former_dwell_s = ground->mission.terms.dwell_s;
    struct open_mission fresh;

    if (!queue_open(ground->config.fleet, mission_id, ground->now_ms, &fresh, err)) {
        open_mission_release(&fresh);
        return false;
    }
    if (mission_id == ground->mission.id) {
        bring_up_to_date(ground, &fresh);
    } else {
        if (ground->mission.started && mission_id) {
            journal_mission(ground, 0, "preempted",
                            "Gives way to mission %" PRId64 ", and goes on afterwards.",
                            mission_id);
        }
        planning_restart(ground);
    }
    open_mission_release(&ground->mission);
    ground->mission = fresh;
    free_members_whose_point_is_not_open(ground, former_dwell_s);
    return true;
}

bool turns_take(struct ground *ground, struct error *err)
{
    const struct open_mission *mission = &ground->mission;

    if (!expire(ground, err) || !queue_find_turn(ground->config.fleet, ground->now_ms, mission->id,
                                                 available_vehicles(ground), &ground->turn, err)) {
        return false;
    }
    bool is_unchanged =
        mission->id && mission->id == ground->turn.mission_id && isnan(mission->terms.every_s);
    ground->queue_changed = !is_unchanged && !open_mission(ground, ground->turn.mission_id, err);
    return !ground->queue_changed;
}

static void start(struct ground *ground)
{
    struct error err;

    if (!missions_start(ground->config.fleet, ground->mission.id, ground->now_ms, &err)) {
        journal_trouble(ground, &err);
        return;
    }
    ground->mission.started = true;
    planning_restart(ground);
    journal_mission(ground, 0, "started", "Started, with the policy %s.", ground->mission.policy);
}

void turns_advance(struct ground *ground)
{
    const struct open_mission *mission = &ground->mission;
    struct error err;

    ground->queue_changed |= ground->now_ms >= ground->turn.next_due_ms ||
                             ground->now_ms >= ground->turn.next_deadline_ms;
    if (ground->queue_changed && !turns_take(ground, &err)) {
        journal_trouble(ground, &err);
        return;
    }
    if (!mission->id || mission->started || mission->paused) {
        return;
    }
    if (available_vehicles(ground) & mission->terms.vehicles) {
        start(ground);
    } else {
        planning_wait_for_vehicles(ground);
    }
}

bool turns_keep_airborne(const struct ground *ground)
{
    return !ground->mission.started &&
           (ground->now_ms < ground->linger_until_ms ||
            ground->turn.next_due_ms - ground->now_ms < WORTH_HOVERING_MS);
}
