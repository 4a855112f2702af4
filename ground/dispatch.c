#include "ground/dispatch.h"

#include <inttypes.h>

#include "ground/battery.h"
#include "ground/journal.h"
#include "ground/member.h"
#include "ground/planning.h"
#include "ground/progress.h"
#include "ground/safety.h"

static bool is_between_points(const struct member *member)
{
    return member->record.duty == DUTY_FREE || member->record.duty == DUTY_SPARE;
}

static void park_if_landed(struct ground *ground, struct member *member)
{
    bool at_rest = member->online && member->status.landed && member->status.mode == MODE_WAITING &&
                   member_acknowledged(member);

    if (at_rest && (is_between_points(member) || member_is_going_home(member))) {
        journal_member(ground, member, "has landed.");
        member_set_duty(member, DUTY_PARKED, 0);
        member_set_mission(member, 0, 0);
    }
}

static bool join_mission(struct ground *ground, struct member *member)
{
    int64_t mission_id = ground->mission.id;
    int64_t task_id;
    struct error err;

    if (member->record.mission_id == mission_id) {
        return true;
    }
    if (!vehicles_ensure_task(ground->config.fleet, &member->record, mission_id, &task_id, &err)) {
        journal_trouble(ground, &err);
        return false;
    }
    if (member->record.mission_id) {
        journal_member(ground, member, "goes on to mission %" PRId64 " without landing.",
                       mission_id);
    }
    member_set_mission(member, mission_id, task_id);
    return true;
}

static void send_to(struct ground *ground, struct member *member, const struct open_point *point)
{
    if (!battery_allows_point(ground, member, point->place)) {
        if (is_between_points(member)) {
            safety_recall_for_battery(ground, member);
        }
        planning_offer_again(ground);
    } else if (join_mission(ground, member)) {
        member_set_duty(member, DUTY_MEASURE, point->id);
        journal_member(ground, member, "flies to point %" PRId64 " at %.0f m.", point->id,
                       member_cruise_height_m(member));
        ground->planning.idle_since_ms = NEVER_MS;
        ground->planning.said_waiting = false;
    }
}

static void find_work(struct ground *ground, struct member *member)
{
    if (is_between_points(member) && !join_mission(ground, member)) {
        return;
    }
    const struct open_point *point = planning_next_point(ground, member);
    if (point && member_is_available(member, ground->now_ms)) {
        send_to(ground, member, point);
        return;
    }
    /* One that has just finished waits for the policy to hear of that before it becomes a spare. */
    if (member->record.duty != DUTY_FREE) {
        planning_offer_again(ground);
    } else if (member->replanned_for_order != member->record.order_id) {
        member->replanned_for_order = member->record.order_id;
        planning_refresh(ground);
    } else if (!planning_is_pending(ground)) {
        journal_member(ground, member, "waits as a spare.");
        member_set_duty(member, DUTY_SPARE, 0);
    }
}

void dispatch_member(struct ground *ground, struct member *member)
{
    park_if_landed(ground, member);

    bool available = member_is_available(member, ground->now_ms);
    if (available != member->was_available) {
        member->was_available = available;
        planning_refresh(ground);
    }

    if (!member->online || member->record.duty == DUTY_MEASURE ||
        member->record.duty == DUTY_RECALLED) {
        return;
    }
    if (ground->mission.started) {
        if (journal_can_store(ground)) {
            find_work(ground, member);
        }
    } else if (is_between_points(member) && !ground->queue_changed) {
        journal_member(ground, member, "returns to its pad.");
        member_set_duty(member, DUTY_LANDING, 0);
    }
}
