#include "ground/assign/snapshot.h"

#include "core/base/memory.h"
#include "ground/fleet/battery.h"
#include "ground/fleet/fleet_vehicle.h"
#include "ground/missions/progress.h"

/* Taking off for a near point and coming straight back for a far one wastes more than waiting for
 * a fresh pack does. */
static bool needs_a_fresh_pack(const struct ground *ground, const struct member *member)
{
    bool allows_any = false;

    for (size_t i = 0; i < ground->mission.point_count; i++) {
        const struct open_point *point = &ground->mission.points[i];
        bool allowed = battery_allows_point(ground, member, point);
        if (!allowed && fresh_battery_allows_point(ground, member, point)) {
            return true;
        }
        allows_any = allows_any || allowed;
    }
    return !allows_any;
}

bool picture_has_vehicle(struct ground *ground, const struct member *member)
{
    bool at_home = member->record.duty == DUTY_PARKED || member->record.duty == DUTY_LANDING;

    return member_is_available(ground, member) && member_suits_mission(ground, member) &&
           !(at_home && needs_a_fresh_pack(ground, member));
}

static struct plan_point describe_point(const struct ground *ground, const struct open_point *point)
{
    const struct mission_terms *terms = &ground->mission.terms;

    return (struct plan_point){
        .id = point->id,
        .name = point->name,
        .place = { point->place, point->height_m },
        .dwell_s = terms->dwell_s,
        .priority = terms->priority,
        .deadline_s = terms->deadline_ms ? (double)terms->deadline_ms / 1000 : NAN,
        .every_s = terms->every_s,
        .last_value = point->last_value,
        .age_s =
            isnan(point->last_value) ? NAN : (double)(ground->now_ms - point->last_time_ms) / 1000,
    };
}

static struct plan_vehicle describe_vehicle(const struct ground *ground,
                                            const struct member *member)
{
    const struct open_point *point = progress_find_point(ground, member->record.point_id);
    struct plan_vehicle vehicle = {
        .id = member->record.id,
        .model = battery_flight_model(ground, member),
        .place = member_place(member),
        .battery_pct = member->status.battery_pct,
    };

    if (!point) {
        return vehicle;
    }
    vehicle.point = describe_point(ground, point);
    vehicle.busy_s = vehicle.point.dwell_s;
    if (member_acknowledged(member) && member->status.mode == MODE_MEASURING) {
        vehicle.busy_s -=
            fmin((double)(ground->now_ms - member->measuring_since_ms) / 1000, vehicle.busy_s);
    } else {
        vehicle.busy_s += flight_leg_s(&vehicle.model, vehicle.place, vehicle.point.place);
    }
    return vehicle;
}

/* If none can, it waits for a vehicle that is away, and the policy is not to blame. */
static bool can_any_reach(struct ground *ground, const struct plan_request *request,
                          const struct open_point *point)
{
    for (size_t i = request->vehicle_count; i-- > 0;) {
        if (fresh_battery_allows_point(ground, member_find(ground, request->vehicles[i].id),
                                       point)) {
            return true;
        }
    }
    return false;
}

struct plan_request picture_take(struct ground *ground)
{
    const struct open_mission *mission = &ground->mission;
    struct plan_request request = {
        .time_ms = ground->now_ms,
        .reserve_pct = ground->config.limits.reserve_pct,
        .vehicles = memory_new(ground->member_count, sizeof *request.vehicles),
        .points = memory_new(mission->point_count, sizeof *request.points),
        .routers = &ground->fences.routers,
        .standing = &ground->planning.latest,
    };

    FOR_EACH_MEMBER (member, ground) {
        if (picture_has_vehicle(ground, member)) {
            request.vehicles[request.vehicle_count++] = describe_vehicle(ground, member);
        }
    }
    for (size_t i = 0; i < mission->point_count; i++) {
        const struct open_point *point = &mission->points[i];
        if (!progress_point_is_taken(ground, point->id) && can_any_reach(ground, &request, point)) {
            request.points[request.point_count++] = describe_point(ground, point);
        }
    }
    return request;
}
