#include "ground/assign/fleet_snapshot.h"

#include "core/base/memory.h"
#include "ground/airspace/airspace.h"

static struct plan_point describe_point(const struct open_mission *mission,
                                        const struct open_point *point, int64_t now_ms)
{
    const struct mission_terms *terms = &mission->terms;

    return (struct plan_point){
        .id = point->id,
        .name = point->name,
        .place = { point->place, point->height_m },
        .path = point->path,
        .above_ground_m = point->above_ground_m,
        .barred_vehicles = point->barred_vehicles,
        .dwell_s = open_mission_seconds(mission, point),
        .priority = terms->priority,
        .deadline_s = terms->deadline_ms ? (double)terms->deadline_ms / 1000 : NAN,
        .every_s = open_mission_is_watch(mission) ? NAN : terms->every_s,
        .last_value = point->last_value,
        .age_s = isnan(point->last_value) ? NAN : (double)(now_ms - point->last_time_ms) / 1000,
    };
}

static struct plan_vehicle describe_vehicle(const struct fleet_snapshot_sources *sources,
                                            const struct fleet_vehicle *vehicle)
{
    const struct open_mission *mission = &sources->progress->mission;
    const struct open_point *point = vehicle->work.mission_id == mission->id
                                         ? open_mission_find_point(mission, vehicle->work.point_id)
                                         : NULL;
    int64_t now_ms = sources->fleet->now_ms;
    struct plan_vehicle described = {
        .id = vehicle->id,
        .model = battery_flight_model(sources->battery, vehicle),
        .place = fleet_vehicle_place(vehicle),
        .battery_pct = battery_level_pct(sources->fleet->config, vehicle),
        .is_landed = vehicle->status.landed,
        .may_change_pack = battery_may_change_early(sources->battery, vehicle),
    };

    if (!point) {
        return described;
    }
    described.point = describe_point(mission, point, now_ms);
    described.busy_s = described.point.dwell_s;
    if (fleet_vehicle_has_acknowledged_order(vehicle) && vehicle->status.mode == MODE_MEASURING) {
        double measured_s = (double)(now_ms - vehicle->contact.measuring_since_ms) / 1000;
        described.busy_s -= fmin(measured_s, described.busy_s);
    } else {
        described.busy_s += flight_leg_s(&described.model, described.place, described.point.place);
    }
    return described;
}

static bool is_leg_clear(const void *context, int64_t vehicle_id, int64_t point_id)
{
    const struct fleet_snapshot_sources *sources = context;
    const struct open_mission *mission = &sources->progress->mission;
    const struct airspace airspace = { sources->fleet, sources->zones,
                                       sources->progress->separation };
    const struct fleet_vehicle *vehicle = fleet_state_find(sources->fleet, vehicle_id);
    const struct open_point *point = open_mission_find_point(mission, point_id);

    if (!vehicle || !point) {
        return false;
    }
    const struct mesh_work work = open_mission_work(mission, point);
    return airspace_is_leg_clear(
        &airspace, vehicle, (struct flight_place){ point->place, point->height_m }, &work.space);
}

static struct plan_field describe_field(const struct ground_config *config,
                                        const struct open_mission *mission)
{
    struct plan_field field = {
        .source = config->field,
        .ids = memory_new(mission->point_count, sizeof *field.ids),
        .places = memory_new(mission->point_count, sizeof *field.places),
        .count = mission->point_count,
    };

    for (size_t i = 0; i < field.count; i++) {
        field.ids[i] = mission->points[i].id;
        field.places[i] = mission->points[i].place;
    }
    return field;
}

struct plan_request fleet_snapshot_take(const struct fleet_snapshot_sources *sources,
                                        const struct plan *latest_plan)
{
    const struct fleet_state *fleet = sources->fleet;
    const struct open_mission *mission = &sources->progress->mission;
    struct plan_request request = {
        .mission_id = mission->id,
        .time_ms = fleet->now_ms,
        .reserve_pct = fleet->config->limits.reserve_pct,
        .vehicles = memory_new(fleet->vehicle_count, sizeof *request.vehicles),
        .points = memory_new(mission->point_count, sizeof *request.points),
        .routers = &sources->zones->routers,
        .standing = latest_plan,
        .params = mission->params,
        .watch = open_mission_is_watch(mission) ? mission->terms.watch : NULL,
        .field = describe_field(fleet->config, mission),
        .airspace = { is_leg_clear, sources },
    };
    bool has_new_vehicle = false; /* Since the survey, which then says nothing about reach. */

    FOR_EACH_VEHICLE (vehicle, fleet) {
        if (point_survey_offers_vehicle(sources->survey, vehicle)) {
            has_new_vehicle |= !(sources->survey->offered >> vehicle->id & 1);
            request.vehicles[request.vehicle_count++] = describe_vehicle(sources, vehicle);
        }
    }
    /* A point that no offered vehicle can reach is left out. It waits for a vehicle that is away,
     * and the policy is not blamed for ignoring it. */
    for (size_t i = 0; i < mission->point_count; i++) {
        const struct open_point *point = &mission->points[i];
        if (!fleet_state_is_point_taken(fleet, mission->id, point->id) &&
            (!point->is_beyond_reach || has_new_vehicle)) {
            request.points[request.point_count++] = describe_point(mission, point, fleet->now_ms);
        }
    }
    return request;
}
