#include "ground/assign/fleet_snapshot.h"

#include "core/base/memory.h"

/* Taking off for a near point, and coming straight back to change packs for a far point, wastes
 * more time than waiting for a fresh pack does. */
static bool needs_fresh_pack(const struct fleet_snapshot_sources *sources,
                             const struct fleet_vehicle *vehicle)
{
    const struct open_mission *mission = &sources->progress->mission;
    bool allows_any = false;

    for (size_t i = 0; i < mission->point_count; i++) {
        const struct open_point *point = &mission->points[i];
        bool is_allowed = battery_allows_point(sources->battery, vehicle, point);
        if (!is_allowed && battery_allows_point_when_fresh(sources->battery, vehicle, point)) {
            return true;
        }
        allows_any = allows_any || is_allowed;
    }
    return !allows_any;
}

bool fleet_snapshot_includes(const struct fleet_snapshot_sources *sources,
                             const struct fleet_vehicle *vehicle)
{
    return availability_allows_work(sources->availability, vehicle) &&
           progress_can_use_vehicle(sources->progress, vehicle) &&
           !(fleet_vehicle_duty(vehicle)->is_at_or_bound_for_pad &&
             needs_fresh_pack(sources, vehicle));
}

static struct plan_point describe_point(const struct mission_terms *terms,
                                        const struct open_point *point, int64_t now_ms)
{
    return (struct plan_point){
        .id = point->id,
        .name = point->name,
        .place = { point->place, point->height_m },
        .dwell_s = terms->dwell_s,
        .priority = terms->priority,
        .deadline_s = terms->deadline_ms ? (double)terms->deadline_ms / 1000 : NAN,
        .every_s = terms->every_s,
        .last_value = point->last_value,
        .age_s = isnan(point->last_value) ? NAN : (double)(now_ms - point->last_time_ms) / 1000,
    };
}

static struct plan_vehicle describe_vehicle(const struct fleet_snapshot_sources *sources,
                                            const struct fleet_vehicle *vehicle)
{
    const struct open_mission *mission = &sources->progress->mission;
    const struct open_point *point = open_mission_find_point(mission, vehicle->work.point_id);
    int64_t now_ms = sources->fleet->now_ms;
    struct plan_vehicle described = {
        .id = vehicle->id,
        .model = battery_flight_model(sources->battery, vehicle),
        .place = fleet_vehicle_place(vehicle),
        .battery_pct = vehicle->status.battery_pct,
    };

    if (!point) {
        return described;
    }
    described.point = describe_point(&mission->terms, point, now_ms);
    described.busy_s = described.point.dwell_s;
    if (fleet_vehicle_has_acknowledged_order(vehicle) && vehicle->status.mode == MODE_MEASURING) {
        double measured_s = (double)(now_ms - vehicle->contact.measuring_since_ms) / 1000;
        described.busy_s -= fmin(measured_s, described.busy_s);
    } else {
        described.busy_s += flight_leg_s(&described.model, described.place, described.point.place);
    }
    return described;
}

/* A point that no offered vehicle can reach is left out. It waits for a vehicle that is away, and
 * the policy is not blamed for ignoring it. */
static bool can_any_reach(const struct fleet_snapshot_sources *sources,
                          const struct plan_request *request, const struct open_point *point)
{
    for (size_t i = request->vehicle_count; i-- > 0;) {
        const struct fleet_vehicle *vehicle =
            fleet_state_find(sources->fleet, request->vehicles[i].id);
        if (battery_allows_point_when_fresh(sources->battery, vehicle, point)) {
            return true;
        }
    }
    return false;
}

struct plan_request fleet_snapshot_take(const struct fleet_snapshot_sources *sources,
                                        const struct plan *latest_plan)
{
    const struct fleet_state *fleet = sources->fleet;
    const struct open_mission *mission = &sources->progress->mission;
    struct plan_request request = {
        .time_ms = fleet->now_ms,
        .reserve_pct = fleet->config->limits.reserve_pct,
        .vehicles = memory_new(fleet->vehicle_count, sizeof *request.vehicles),
        .points = memory_new(mission->point_count, sizeof *request.points),
        .routers = &sources->zones->routers,
        .standing = latest_plan,
    };

    FOR_EACH_VEHICLE (vehicle, fleet) {
        if (fleet_snapshot_includes(sources, vehicle)) {
            request.vehicles[request.vehicle_count++] = describe_vehicle(sources, vehicle);
        }
    }
    for (size_t i = 0; i < mission->point_count; i++) {
        const struct open_point *point = &mission->points[i];
        if (!fleet_state_is_point_taken(fleet, point->id) &&
            can_any_reach(sources, &request, point)) {
            request.points[request.point_count++] =
                describe_point(&mission->terms, point, fleet->now_ms);
        }
    }
    return request;
}
