#include "ground/planning.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "ground/battery.h"
#include "ground/journal.h"
#include "ground/member.h"
#include "ground/progress.h"
#include <inttypes.h>

/* Points that were left out are offered again this often, for as long as the fleet may idle. */
enum { OFFER_PERIOD_MS = 5000, IDLE_LIMIT_MS = 30000 };

/* Long enough for a crew to change the packs of a fleet. */
enum { STRANDED_LIMIT_MIN = 30 };

void planning_restart(struct ground *ground)
{
    struct planning *planning = &ground->planning;

    plan_release(&planning->latest);
    *planning = (struct planning){
        .due_ms = ground->now_ms,
        .asked_mission_id = planning->asked_mission_id,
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
    return ground->planning.asked_mission_id || ground->planning.due_ms <= ground->now_ms;
}

/* Taking off for a near point and coming straight back for a far one wastes more than waiting for
 * a fresh pack does. */
static bool needs_a_fresh_pack(const struct ground *ground, const struct member *member)
{
    bool allows_any = false;

    for (size_t i = 0; i < ground->mission.point_count; i++) {
        struct geo_point place = ground->mission.points[i].place;
        bool allowed = battery_allows_point(ground, member, place);
        if (!allowed && fresh_battery_allows_point(ground, member, place)) {
            return true;
        }
        allows_any = allows_any || allowed;
    }
    return !allows_any;
}

static bool can_use(struct ground *ground, const struct member *member)
{
    bool at_home = member->record.duty == DUTY_PARKED || member->record.duty == DUTY_LANDING;

    return member_is_available(ground, member) && !(at_home && needs_a_fresh_pack(ground, member));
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
            fresh_battery_allows_point(ground, member, point->place)) {
            return point;
        }
        step->vehicle_id = 0; /* spent or hopeless, and not worth looking up again */
    }
    return NULL;
}

static struct plan_point describe_point(const struct open_point *point, int64_t now_ms)
{
    bool measured_before = !isnan(point->last_value);

    return (struct plan_point){
        .id = point->id,
        .name = text_format("%s", point->name),
        .place = point->place,
        .dwell_s = DWELL_MS / 1000.0,
        .last_value = point->last_value,
        .age_s = measured_before ? (double)(now_ms - point->last_time_ms) / 1000 : NAN,
    };
}

static struct plan_vehicle describe_vehicle(const struct ground *ground,
                                            const struct member *member)
{
    const struct open_point *point = progress_find_point(ground, member->record.point_id);

    return (struct plan_vehicle){
        .id = member->record.id,
        .place = member->status.position.point,
        .height_m = member->status.position.height_m,
        .cruise_height_m = member_cruise_height_m(member),
        .battery_pct = member->status.battery_pct,
        .point = point ? describe_point(point, ground->now_ms) : (struct plan_point){ 0 },
    };
}

static struct plan_request describe_picture(struct ground *ground)
{
    const struct open_mission *mission = &ground->mission;
    struct plan_request request = {
        .policy = text_format("%s", mission->policy),
        .time_ms = ground->now_ms,
        .vehicles = memory_new(ground->member_count, sizeof *request.vehicles),
        .points = memory_new(mission->point_count, sizeof *request.points),
    };

    FOR_EACH_MEMBER (member, ground) {
        if (can_use(ground, member)) {
            request.vehicles[request.vehicle_count++] = describe_vehicle(ground, member);
        }
    }
    for (size_t i = 0; i < mission->point_count; i++) {
        if (!progress_point_is_taken(ground, mission->points[i].id)) {
            request.points[request.point_count++] =
                describe_point(&mission->points[i], ground->now_ms);
        }
    }
    return request;
}

static bool is_anyone_measuring(struct ground *ground)
{
    FOR_EACH_MEMBER (member, ground) {
        if (member->record.duty == DUTY_MEASURE) {
            return true;
        }
    }
    return false;
}

static void say_why_waiting(struct ground *ground)
{
    struct buffer reasons = { 0 };

    buffer_append_text(&reasons, "Waits for a vehicle.");
    FOR_EACH_MEMBER (member, ground) {
        const char *hindrance = member_hindrance(ground, member);
        if (member->record.sensor_id) {
            buffer_append_format(&reasons, " Vehicle %" PRIu32 " %s.", member->record.id,
                                 hindrance ? hindrance : "needs a fresh battery");
        }
    }
    journal_mission(ground, 0, "%s", reasons.data);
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
        journal_can_store(ground)) {
        char *reason = text_format("for %d minutes no vehicle could be used.", STRANDED_LIMIT_MIN);
        progress_give_up_all(ground, reason);
        free(reason);
    }
}

bool ground_wants_plan(struct ground *ground, int64_t now_ms, struct plan_request *request)
{
    struct planning *planning = &ground->planning;

    ground->now_ms = now_ms;
    if (!ground->mission.started || ground->mission.paused || planning->asked_mission_id ||
        planning->due_ms > now_ms) {
        return false;
    }
    if (journal_can_store(ground)) {
        progress_give_up_unreachable(ground);
    }
    if (!ground->mission.started) {
        return false;
    }
    *request = describe_picture(ground);
    if (request->vehicle_count == 0 || request->point_count == 0) {
        plan_request_release(request);
        planning_wait_for_vehicles(ground);
        return false;
    }
    planning->asked_mission_id = ground->mission.id;
    planning->due_ms = NEVER_MS;
    return true;
}

static void keep(struct plan *kept, const struct plan *plan)
{
    plan_release(kept);
    *kept = *plan;
    kept->steps = memory_new(plan->step_count, sizeof *kept->steps);
    for (size_t i = 0; i < plan->step_count; i++) {
        kept->steps[i] = plan->steps[i];
    }
}

static void give_up_on_policy(struct ground *ground)
{
    const char *fault = ground->planning.fault.message;
    char *reason = *fault
                       ? text_format("the policy keeps failing: %s", fault)
                       : text_format("for %d s the policy gave no vehicle a point that it can fly.",
                                     IDLE_LIMIT_MS / 1000);

    progress_give_up_all(ground, reason);
    free(reason);
}

/* The policy may be keeping a point for one that is away for a battery. */
static bool is_anyone_coming_back(struct ground *ground)
{
    FOR_EACH_MEMBER (member, ground) {
        bool is_in_service = member->online && member->status.ready;
        bool awaits_pack = member->record.duty == DUTY_PARKED && !can_use(ground, member) &&
                           battery_is_used(member);
        if (is_in_service && (member->record.duty == DUTY_RECALLED || awaits_pack)) {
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
        give_up_on_policy(ground);
    }
}

void ground_take_plan(struct ground *ground, int64_t now_ms, const struct plan *plan)
{
    struct planning *planning = &ground->planning;
    bool still_wanted = planning->asked_mission_id == ground->mission.id && !ground->mission.paused;

    ground->now_ms = now_ms;
    planning->asked_mission_id = 0;
    if (!still_wanted) {
        return;
    }
    if (!plan->failed) {
        keep(&planning->latest, plan);
    } else if (strcmp(plan->fault.message, planning->fault.message) != 0) {
        journal_mission(ground, 0, "The policy failed, and its last plan stands: %s",
                        plan->fault.message);
    }
    planning->fault = plan->failed ? plan->fault : (struct error){ 0 };
    watch_for_idling(ground);
}

void planning_offer_again(struct ground *ground)
{
    if (ground->planning.due_ms == NEVER_MS) {
        ground->planning.due_ms = ground->now_ms + OFFER_PERIOD_MS;
    }
}
