#include "ground/operator/vehicle_report.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/mesh/sample.h"
#include "core/teleop/keys.h"
#include "ground/checks/battery.h"

enum { MAX_PLANNED_POINTS = 30 };

static const double ON_THE_LINE_M = 3;

static void append_leg(json_t *route, struct router *router, struct geo_point from,
                       struct geo_point to)
{
    size_t count = router_measure(router, from, to).turn_count;
    struct geo_point *turns = memory_new(count, sizeof *turns);

    router_list_turns(router, from, to, turns);
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(route, sample_describe_place(turns[i]));
    }
    json_array_append_new(route, sample_describe_place(to));
    free(turns);
}

/* The rest of the vehicle's order, as the ground expects it to be flown; or NULL. */
static json_t *describe_route(const struct vehicle_report *report,
                              const struct fleet_vehicle *vehicle)
{
    const struct clearance *leg = &vehicle->airspace.clearance;
    struct router *router = site_zones_router(report->zones, vehicle);
    struct geo_point here = vehicle->status.position.point;
    json_t *route = json_array();

    if (vehicle->contact.is_online && vehicle->work.point_id) {
        const struct geo_point inbound[] = { leg->from, vehicle->pad, vehicle->pad };
        if (leg->via_pad && geo_distance_m(here, vehicle->pad) > ON_THE_LINE_M &&
            plane_distance_to_triangle_m(here, inbound) < ON_THE_LINE_M) {
            append_leg(route, router, here, vehicle->pad);
            here = vehicle->pad;
        }
        append_leg(route, router, here, leg->to);
    } else if (vehicle->contact.is_online && fleet_vehicle_duty(vehicle)->is_going_home) {
        append_leg(route, router, here, vehicle->pad);
    }
    return json_keep_if(json_array_size(route) > 0, route);
}

/* The ids of the points that the vehicle has won or is planned to fly to; or NULL. */
static json_t *describe_plan(const struct vehicle_report *report,
                             const struct fleet_vehicle *vehicle)
{
    const struct active_mission *active =
        active_missions_find(report->missions, vehicle->work.mission_id);
    const struct plan *plan = active ? &active->replanning.latest : &(struct plan){ 0 };
    json_t *ids = swarm_auction_won_points(report->auction, vehicle, MAX_PLANNED_POINTS);

    for (size_t i = 0; i < plan->step_count && json_array_size(ids) < MAX_PLANNED_POINTS; i++) {
        const struct plan_step *step = &plan->steps[i];
        if (step->vehicle_id == vehicle->id && step->point_id != vehicle->work.point_id &&
            open_mission_find_point(&active->progress.mission, step->point_id)) {
            json_array_append_new(ids, json_integer(step->point_id));
        }
    }
    return json_keep_if(json_array_size(ids) > 0, ids);
}

static void add_teleop(json_t *described, const struct mesh_key *fleet_key,
                       const struct fleet_vehicle *vehicle)
{
    const struct mesh_teleop *teleop = &vehicle->contact.teleop;
    const struct in_addr address = { htonl(teleop->address) };

    json_attach(described, "teleop", json_sprintf("tcp://%s:%u", inet_ntoa(address), teleop->port));
    if (!teleop->is_keyless) {
        json_attach(described, "teleopKey",
                    json_string(teleop_keys_of(fleet_key, vehicle->id).public_key));
    }
}

static const char *describe_hindrance(const struct vehicle_report *report,
                                      const struct fleet_vehicle *vehicle)
{
    const char *hindrance = availability_hindrance(report->availability, vehicle);

    if (!hindrance && report->fleet->terrain.calls_fleet_home) {
        return report->fleet->terrain.wait;
    }
    return !hindrance && fleet_vehicle_awaits_scripts(vehicle, report->fleet->now_ms)
               ? FLEET_AWAITS_SCRIPTS
               : hindrance;
}

static json_t *describe_equipment(const struct equipment *equipment)
{
    json_t *sensors = json_array();

    for (size_t i = 0; i < equipment->sensor_count; i++) {
        json_array_append_new(
            sensors, json_pack("{s:s, s:[]}", "name", equipment->sensors[i], "magnitudes"));
    }
    for (size_t i = 0; i < equipment->magnitude_count; i++) {
        const struct equipment_magnitude *magnitude = &equipment->magnitudes[i];
        json_array_append_new(
            json_object_get(json_array_get(sensors, magnitude->sensor), "magnitudes"),
            json_pack("{s:s, s:s}", "magnitude", magnitude->name, "unit", magnitude->unit));
    }
    return json_pack("{s:o, s:b, s:b}", "sensors", sensors, "camera", equipment->camera.has_camera,
                     "gimbal", equipment->camera.has_gimbal);
}

json_t *vehicle_report_describe(const struct vehicle_report *report,
                                const struct fleet_vehicle *vehicle)
{
    const struct mesh_status *status = &vehicle->status;
    bool is_online = vehicle->contact.is_online;
    json_t *described = json_pack("{s:I, s:b, s:b}", "droneId", (json_int_t)vehicle->id, "online",
                                  is_online, "ready", is_online && status->ready);

    if (status->vehicle_id) {
        json_object_update_new(described, sample_describe(status));
        if (geo_is_fix(status->position.point) && !mesh_status_is_located(status)) {
            json_attach(described, "positionIsStale", json_true());
        }
        json_attach(described, "battery",
                    json_real_unless_nan(battery_level_pct(report->fleet->config, vehicle)));
        json_attach(described, "batteryWarning",
                    json_string(battery_warning(report->fleet->config, vehicle)));
        json_attach(described, "landed", json_boolean(status->landed));
        json_attach(described, "link",
                    json_integer(is_online ? lround(100 * vehicle->contact.link_quality) : 0));
    }
    if (status->scripts_hash) {
        json_attach(described, "scriptsHash", json_sprintf("%08" PRIx32, status->scripts_hash));
        json_attach(described, "scriptsMatch",
                    json_boolean(status->scripts_hash == script_library_label(report->scripts) &&
                                 !status->has_other_scripts));
    }
    if (fleet_vehicle_awaits_scripts(vehicle, report->fleet->now_ms)) {
        json_attach(described, "awaitsScripts", json_true());
    }
    if (status->needs_upgrade) {
        json_attach(described, "needsUpgrade", json_true());
    }
    if (report->zones->transfer.hash) {
        json_attach(described, "fenceAcknowledged",
                    json_boolean(site_zones_are_acknowledged(report->zones, vehicle)));
    }
    if (vehicle->equipment.hash) {
        json_attach(described, "equipment", describe_equipment(&vehicle->equipment.carried));
    }
    if (vehicle->contact.teleop.address) {
        add_teleop(described, &report->fleet->config->mesh.key, vehicle);
    }
    json_attach(described, "service", json_string(fleet_vehicle_service_name(vehicle)));
    json_attach(described, "hindrance", json_string(describe_hindrance(report, vehicle)));
    json_attach(described, "pad", sample_describe_place(vehicle->pad));
    json_attach(described, "missionId", json_integer_unless_zero(vehicle->work.mission_id));
    json_attach(described, "taskId", json_integer_unless_zero(fleet_vehicle_task_id(vehicle)));
    json_attach(described, "pointId", json_integer_unless_zero(vehicle->work.point_id));
    json_attach(described, "sharedHeight",
                json_real_unless_nan(report->separation->shared_height_m(vehicle)));
    if (report->fleet->limits.has_terrain) {
        json_attach(described, "cruiseHeight", json_real(vehicle->cruise_height_m));
    }
    if (vehicle->work.duty == DUTY_SWARM) {
        json_attach(described, "inSwarm", json_true());
    }
    json_attach(described, "givingWayTo",
                json_integer_unless_zero(is_online ? status->traffic.gives_way_to : 0));
    json_attach(described, "route", describe_route(report, vehicle));
    json_attach(described, "plan", describe_plan(report, vehicle));
    return described;
}

json_t *vehicle_report_describe_fleet(const struct vehicle_report *report)
{
    const struct ground_config *config = report->fleet->config;
    json_t *drones = json_array();

    FOR_EACH_VEHICLE (vehicle, report->fleet) {
        if (fleet_vehicle_is_enrolled(vehicle)) {
            json_array_append_new(drones, vehicle_report_describe(report, vehicle));
        }
    }
    return json_pack("{s:o, s:{s:s*, s:f, s:f, s:b}}", "drones", drones, "settings", "assign",
                     config->policy, "endurance", config->endurance_s, "reserve",
                     config->limits.reserve_pct, "shareHeights", config->limits.shares_heights);
}

void vehicle_report_publish(const struct vehicle_report *report,
                            const struct fleet_vehicle *vehicle)
{
    publisher_send_vehicle(report->publisher, vehicle->id,
                           vehicle_report_describe(report, vehicle));
}
