#include "ground/assign/lift_survey.h"

#include <string.h>

/* A check is one vehicle against one point. */
enum { CHECKS_PER_SLICE = 300 };

uint64_t lift_survey_vehicles_in_service(const struct lift_survey *survey)
{
    uint64_t vehicles = 0;

    FOR_EACH_VEHICLE (vehicle, survey->fleet) {
        if (availability_is_in_service(survey->availability, vehicle)) {
            vehicles |= fleet_vehicle_bit(vehicle);
        }
    }
    return vehicles;
}

static size_t count_wanted_points(const struct open_mission *mission)
{
    return mission->is_paused ? 0 : mission->point_count;
}

uint64_t lift_survey_inputs(const struct lift_survey *survey)
{
    const uint64_t prime = UINT64_C(1099511628211);
    uint64_t inputs = lift_survey_vehicles_in_service(survey);

    FOR_EACH_ACTIVE_MISSION (active, survey->missions) {
        inputs = (inputs * prime) ^ (uint64_t)active->progress.mission.id;
        inputs = (inputs * prime) ^ count_wanted_points(&active->progress.mission);
    }
    return inputs;
}

void lift_survey_begin(struct lift_survey *survey)
{
    survey->is_under_way = true;
    survey->in_service = lift_survey_vehicles_in_service(survey);
    survey->place = 0;
    survey->mission_id = survey->oldest_mission_id = 0;
    memset(&survey->findings, 0, sizeof survey->findings);
}

static void survey_point(struct lift_survey *survey, const struct active_mission *active,
                         const struct open_point *point)
{
    const struct open_mission *mission = &active->progress.mission;
    struct lift_findings *findings = &survey->findings;
    struct point_lifts lifts;

    reachability_tally_point(&active->reachability, point, survey->in_service, &findings->tally,
                             &lifts);
    if (lifts.count == 0) {
        return;
    }
    bool can_fly_now = point_lifts_hold(&lifts, survey->fleet->limits.lift_m) ||
                       fleet_state_is_point_taken(survey->fleet, mission->id, point->id);

    findings->has_work = true;
    findings->can_fly_now |= can_fly_now;
    if (!open_mission_is_standing(mission)) {
        if (!findings->leader_id || findings->leader_id == mission->id) {
            findings->leader_id = mission->id;
            findings->can_leader_fly_now |= can_fly_now;
            lift_tally_add(&findings->tally, LIFT_RANK_LEADER, &lifts);
        }
    } else if (!survey->oldest_mission_id || point->last_time_ms < survey->oldest_ms) {
        survey->oldest_lifts = lifts;
        survey->oldest_mission_id = mission->id;
        survey->oldest_ms = point->last_time_ms;
    }
}

/* With no work in line, the lift is for the vehicles that may be driven by hand. */
static void tally_pads(struct lift_survey *survey)
{
    FOR_EACH_VEHICLE (vehicle, survey->fleet) {
        const struct flight_job job = { .at = { vehicle->pad, NAN } };
        struct lift_span spans[FLIGHT_GROUND_SPANS];
        struct point_lifts lifts = { 0 };

        if (!vehicle->contact.is_online || !geo_is_fix(vehicle->pad)) {
            continue;
        }
        const struct flight_ground ground =
            flight_ground_find(survey->fleet, &(struct zones){ 0 }, vehicle, GEO_NOWHERE, &job);
        flight_ground_find_lifts(&ground, &survey->fleet->limits, spans);
        for (size_t i = 0; i < FLIGHT_GROUND_SPANS; i++) {
            point_lifts_add(&lifts, spans[i]);
        }
        lift_tally_add(&survey->findings.tally, LIFT_RANK_POINT, &lifts);
    }
}

static void conclude(struct lift_survey *survey)
{
    struct lift_findings *findings = &survey->findings;

    survey->is_under_way = false;
    if (!findings->has_work) {
        memset(&findings->tally, 0, sizeof findings->tally);
        tally_pads(survey);
    } else if (!findings->leader_id) {
        findings->leader_id = survey->oldest_mission_id;
        findings->is_leader_standing = true;
        findings->can_leader_fly_now =
            point_lifts_hold(&survey->oldest_lifts, survey->fleet->limits.lift_m);
        lift_tally_add(&findings->tally, LIFT_RANK_LEADER, &survey->oldest_lifts);
    }
}

/* The line may have become shorter since the last slice. */
static const struct active_mission *find_at_place(const struct lift_survey *survey)
{
    FOR_EACH_ACTIVE_MISSION (active, survey->missions) {
        if (active->share.place == survey->place) {
            return active;
        }
    }
    return NULL;
}

bool lift_survey_step(struct lift_survey *survey)
{
    size_t checks = 0;

    for (const struct active_mission *active; (active = find_at_place(survey)); survey->place++) {
        const struct open_mission *mission = &active->progress.mission;

        if (mission->id != survey->mission_id ||
            survey->points_left > count_wanted_points(mission)) {
            survey->mission_id = mission->id;
            survey->points_left = count_wanted_points(mission);
        }
        for (; survey->points_left > 0; checks += survey->fleet->vehicle_count) {
            if (checks >= CHECKS_PER_SLICE) {
                return false;
            }
            survey_point(survey, active, &mission->points[--survey->points_left]);
        }
    }
    conclude(survey);
    return true;
}
