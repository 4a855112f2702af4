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

/* Points that were left out are offered again this often, for as long as the fleet may idle. */
enum { OFFER_PERIOD_MS = 5000, IDLE_LIMIT_MS = 30000 };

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

static bool can_use(const struct ground *ground, const struct member *member)
{
    bool at_home = member->record.duty == DUTY_PARKED || member->record.duty == DUTY_LANDING;

    return member_is_available(member, ground->now_ms) &&
           !(at_home && needs_a_fresh_pack(ground, member));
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
        if (point && !progress_point_is_taken(ground, point->id)) {
            return point;
        }
        step->vehicle_id = 0; /* spent, and not worth looking up again */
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

bool ground_wants_plan(struct ground *ground, int64_t now_ms, struct plan_request *request)
{
    struct planning *planning = &ground->planning;

    ground->now_ms = now_ms;
    if (!ground->mission.started || planning->asked_mission_id || planning->due_ms > now_ms) {
        return false;
    }
    *request = describe_picture(ground);
    if (request->vehicle_count == 0 || request->point_count == 0) {
        plan_request_release(request);
        planning->due_ms = now_ms + OFFER_PERIOD_MS;
        planning->idle_since_ms = NEVER_MS;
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

static void give_up_on_policy(struct ground *ground, const struct plan *plan)
{
    char *reason = plan->failed ? text_format("the policy keeps failing: %s", plan->fault.message)
                                : text_format("the policy left the whole fleet idle for %d s.",
                                              IDLE_LIMIT_MS / 1000);

    progress_give_up_all(ground, reason);
    free(reason);
}

/* Sending any vehicle to a point stops this watch. */
static void watch_for_idling(struct ground *ground, const struct plan *plan)
{
    struct planning *planning = &ground->planning;

    FOR_EACH_MEMBER (member, ground) {
        if (member->record.duty == DUTY_MEASURE) {
            return;
        }
    }
    if (planning->idle_since_ms == NEVER_MS) {
        planning->idle_since_ms = ground->now_ms;
    } else if (ground->now_ms - planning->idle_since_ms >= IDLE_LIMIT_MS) {
        give_up_on_policy(ground, plan);
    }
}

void ground_take_plan(struct ground *ground, int64_t now_ms, const struct plan *plan)
{
    struct planning *planning = &ground->planning;
    bool still_wanted = planning->asked_mission_id == ground->mission.id;

    ground->now_ms = now_ms;
    planning->asked_mission_id = 0;
    if (!still_wanted) {
        return;
    }
    if (plan->failed && strcmp(plan->fault.message, planning->latest.fault.message) != 0) {
        journal_mission(ground, 0, "The policy failed: %s", plan->fault.message);
    }
    keep(&planning->latest, plan);
    watch_for_idling(ground, plan);
}

void planning_offer_again(struct ground *ground)
{
    if (ground->planning.due_ms == NEVER_MS) {
        ground->planning.due_ms = ground->now_ms + OFFER_PERIOD_MS;
    }
}
