#include "ground/assign/replanning.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/text.h"
#include "ground/assign/policy_fallback.h"
#include "ground/assign/snapshot.h"
#include "ground/assign/swarm_auction.h"
#include "ground/fleet/battery.h"
#include "ground/fleet/fleet_vehicle.h"
#include "ground/missions/progress.h"
#include "ground/record/journal.h"

enum { OFFER_PERIOD_MS = 1000 * PLAN_OFFER_PERIOD_S, IDLE_LIMIT_MS = 1000 * PLAN_IDLE_LIMIT_S };

/* Long enough for a crew to change the packs of a fleet. */
enum { STRANDED_LIMIT_MIN = 30 };

void planning_release(struct planning *planning)
{
    plan_release(&planning->latest);
    succession_release(&planning->scripts);
}

void planning_restart(struct ground *ground)
{
    struct planning *planning = &ground->planning;

    plan_release(&planning->latest);
    *planning = (struct planning){
        .scripts = planning->scripts,
        .due_ms = ground->now_ms,
        .is_answer_owed = planning->is_answer_owed,
        .idle_since_ms = NEVER_MS,
    };
    FOR_EACH_MEMBER (member, ground) {
        member->handed_point_id = member->blocked_point_id = 0;
    }
}

void planning_refresh(struct ground *ground)
{
    ground->planning.due_ms = ground->now_ms;
}

bool planning_is_pending(const struct ground *ground)
{
    return ground->planning.is_answer_owed || ground->planning.due_ms <= ground->now_ms;
}

const struct open_point *planning_next_point(struct ground *ground, const struct member *member)
{
    struct plan *plan = &ground->planning.latest;

    for (size_t i = 0; i < plan->step_count; i++) {
        struct plan_step *step = &plan->steps[i];
        if (step->vehicle_id != member->record.id) {
            continue;
        }
        const struct open_point *point = progress_find_point(ground, step->point_id);
        if (point && !progress_point_is_taken(ground, point->id) &&
            fresh_battery_allows_point(ground, member, point)) {
            return point;
        }
        step->vehicle_id = 0; /* spent or hopeless, and not worth looking up again */
    }
    return NULL;
}

static bool is_anyone_measuring(struct ground *ground)
{
    FOR_EACH_MEMBER (member, ground) {
        if (member->record.duty == DUTY_MEASURE || member_is_finishing(ground, member)) {
            return true;
        }
    }
    return false;
}

static const char *explain_idleness(const struct ground *ground, const struct member *member)
{
    if (member->record.duty == DUTY_SWARM) {
        return "bids for no point";
    }
    for (size_t i = 0; i < ground->mission.point_count; i++) {
        if (fresh_battery_allows_point(ground, member, &ground->mission.points[i])) {
            return "needs a fresh battery";
        }
    }
    return "cannot reach the points that are left";
}

static void say_why_waiting(struct ground *ground)
{
    struct buffer reasons = { 0 };

    buffer_append_text(&reasons, "Waits for a vehicle.");
    FOR_EACH_MEMBER (member, ground) {
        const char *hindrance = member_hindrance(ground, member);
        if (member->record.sensor_id && member_is_chosen(ground, member)) {
            buffer_append_format(&reasons, " Vehicle %" PRIu32 " %s.", member->record.id,
                                 hindrance ? hindrance : explain_idleness(ground, member));
        }
    }
    journal_mission(ground, 0, "waiting", "%s", reasons.data);
    buffer_free(&reasons);
}

void planning_wait_for_vehicles(struct ground *ground)
{
    struct planning *planning = &ground->planning;

    planning->due_ms = ground->now_ms + OFFER_PERIOD_MS;
    planning->idle_since_ms = NEVER_MS;
    if (is_anyone_measuring(ground)) {
        return;
    }
    if (!planning->said_waiting) {
        planning->said_waiting = true;
        planning->stranded_since_ms = ground->now_ms;
        say_why_waiting(ground);
    }
    if (ground->now_ms - planning->stranded_since_ms >= STRANDED_LIMIT_MIN * INT64_C(60000) &&
        isnan(ground->mission.terms.every_s) && journal_can_store(ground)) {
        char *reason = text_format("for %d minutes no vehicle could be used.", STRANDED_LIMIT_MIN);
        progress_give_up_all(ground, "no_vehicle", reason);
        free(reason);
    }
}

bool ground_wants_plan(struct ground *ground, int64_t now_ms, struct plan_request *request)
{
    struct planning *planning = &ground->planning;

    ground->now_ms = now_ms;
    if (!ground->mission.started || ground->mission.paused || call_is_open(ground) ||
        planning->is_answer_owed || planning->due_ms > now_ms) {
        return false;
    }
    if (journal_can_store(ground)) {
        progress_give_up_unreachable(ground);
    }
    if (!ground->mission.started) {
        return false;
    }
    *request = picture_take(ground);
    if (request->vehicle_count == 0 || request->point_count == 0) {
        plan_request_release(request);
        planning_wait_for_vehicles(ground);
        return false;
    }
    succession_choose(ground, request);
    planning->is_answer_owed = true;
    planning->asked_mission_id = ground->mission.id;
    planning->offered_count = request->point_count;
    planning->due_ms = NEVER_MS;
    return true;
}

static void blame_idleness(struct ground *ground)
{
    char *fault = text_format("%s.lua: for %d s it gave no vehicle a point that it can fly.",
                              succession_policy(ground), PLAN_IDLE_LIMIT_S);

    ground->planning.idle_since_ms = NEVER_MS;
    if (succession_blame(ground, fault)) {
        planning_refresh(ground);
    } else {
        progress_give_up_all(ground, "no_plan", "no policy would give it to a vehicle.");
    }
    free(fault);
}

/* The policy may be keeping a point for one that is away for a battery. */
static bool is_anyone_coming_back(struct ground *ground)
{
    FOR_EACH_MEMBER (member, ground) {
        bool is_in_service = member->online && member->status.ready;
        bool awaits_pack = member->record.duty == DUTY_PARKED &&
                           !picture_has_vehicle(ground, member) && battery_is_used(member);
        if (is_in_service && member_is_chosen(ground, member) &&
            (member->record.duty == DUTY_RECALLED || awaits_pack)) {
            return true;
        }
    }
    return false;
}

static void watch_for_idling(struct ground *ground)
{
    struct planning *planning = &ground->planning;

    if (is_anyone_measuring(ground) || is_anyone_coming_back(ground)) {
        planning->idle_since_ms = NEVER_MS;
    } else if (planning->idle_since_ms == NEVER_MS) {
        planning->idle_since_ms = ground->now_ms;
    } else if (ground->now_ms - planning->idle_since_ms >= IDLE_LIMIT_MS) {
        blame_idleness(ground);
    }
}

void ground_take_plan(struct ground *ground, int64_t now_ms, const struct plan *plan)
{
    struct planning *planning = &ground->planning;
    bool still_wanted = planning->asked_mission_id &&
                        planning->asked_mission_id == ground->mission.id && !ground->mission.paused;

    ground->now_ms = now_ms;
    planning->is_answer_owed = false;
    planning->asked_mission_id = 0;
    if (!still_wanted) {
        return;
    }
    if (plan->failed && succession_blame(ground, plan->fault.message)) {
        planning_refresh(ground);
        return;
    }
    if (!plan->failed) {
        plan_release(&planning->latest);
        planning->latest = plan_copy(plan);
    }
    if (plan->step_count > 0) {
        succession_credit(ground);
    }
    planning->left_points_out = plan->step_count < planning->offered_count;
    watch_for_idling(ground);
}

void planning_offer_again(struct ground *ground)
{
    if (ground->planning.due_ms == NEVER_MS) {
        ground->planning.due_ms = ground->now_ms + OFFER_PERIOD_MS;
    }
}

void planning_offer_what_is_left(struct ground *ground)
{
    if (ground->planning.left_points_out || !is_anyone_measuring(ground)) {
        planning_offer_again(ground);
    }
}
