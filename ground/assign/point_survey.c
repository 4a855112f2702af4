#include "ground/assign/point_survey.h"

/* A check is one vehicle against one point, and takes a few routes. */
enum { CHECKS_PER_SLICE = 500 };

/* For a mission with more points, the latest survey says who needs a fresh pack. */
enum { FEW_POINTS = 100 };

/* Taking off for a near point, and coming straight back to change packs for a far point, wastes
 * more time than waiting for a fresh pack does. */
static void try_pack(struct point_survey *survey, const struct fleet_vehicle *vehicle,
                     const struct open_point *point)
{
    if (battery_allows_point(survey->battery, vehicle, point)) {
        survey->can_fly_some |= fleet_vehicle_bit(vehicle);
    } else if (battery_allows_point_when_fresh(survey->battery, vehicle, point)) {
        survey->would_fly_more |= fleet_vehicle_bit(vehicle);
    }
}

static bool needs_fresh_pack(const struct point_survey *survey, const struct fleet_vehicle *vehicle)
{
    const struct open_mission *mission = &survey->progress->mission;
    struct point_survey own = { .battery = survey->battery };

    if (mission->point_count > FEW_POINTS) {
        return survey->mission_id == mission->id &&
               survey->needs_fresh_pack & fleet_vehicle_bit(vehicle);
    }
    for (size_t i = 0; i < mission->point_count && !own.would_fly_more; i++) {
        try_pack(&own, vehicle, &mission->points[i]);
    }
    return own.would_fly_more || !own.can_fly_some;
}

bool point_survey_offers_vehicle(const struct point_survey *survey,
                                 const struct fleet_vehicle *vehicle)
{
    return availability_allows_work(survey->availability, vehicle) &&
           progress_can_use_vehicle(survey->progress, vehicle) &&
           !(fleet_vehicle_duty(vehicle)->is_at_or_bound_for_pad &&
             needs_fresh_pack(survey, vehicle));
}

static void begin_packs(struct point_survey *survey)
{
    const struct open_mission *mission = &survey->progress->mission;

    survey->needs_fresh_pack = survey->mission_id == mission->id ? survey->needs_fresh_pack : 0;
    survey->mission_id = mission->id;
    survey->stage = SURVEY_PACKS;
    survey->points_left = mission->point_count;
    survey->on_pads = survey->can_fly_some = survey->would_fly_more = 0;
    FOR_EACH_VEHICLE (vehicle, survey->fleet) {
        if (vehicle->contact.is_online && fleet_vehicle_duty(vehicle)->is_at_or_bound_for_pad) {
            survey->on_pads |= fleet_vehicle_bit(vehicle);
        }
    }
}

static void begin_reach(struct point_survey *survey)
{
    survey->needs_fresh_pack = survey->on_pads & (survey->would_fly_more | ~survey->can_fly_some);
    survey->stage = SURVEY_REACH;
    survey->points_left = survey->progress->mission.point_count;
    survey->offered = 0;
    FOR_EACH_VEHICLE (vehicle, survey->fleet) {
        survey->offered |=
            point_survey_offers_vehicle(survey, vehicle) ? fleet_vehicle_bit(vehicle) : 0;
    }
}

/* These two return how many checks they have made. */
static int check_packs(struct point_survey *survey, struct open_point *point)
{
    int checks = 1;

    if (progress_give_up_if_unreachable(survey->progress, point)) {
        return (int)survey->fleet->vehicle_count;
    }
    FOR_EACH_VEHICLE (vehicle, survey->fleet) {
        if (survey->on_pads & ~survey->would_fly_more & fleet_vehicle_bit(vehicle)) {
            try_pack(survey, vehicle, point);
            checks++;
        }
    }
    return checks;
}

static int check_reach(const struct point_survey *survey, struct open_point *point)
{
    int checks = survey->fleet->limits.has_terrain ? (int)survey->fleet->vehicle_count : 0;

    point->barred_vehicles = battery_find_barred_vehicles(survey->battery, point);
    point->is_beyond_reach = true;
    for (size_t i = survey->fleet->vehicle_count; point->is_beyond_reach && i-- > 0;) {
        const struct fleet_vehicle *vehicle = &survey->fleet->vehicles[i];
        if (survey->offered & fleet_vehicle_bit(vehicle)) {
            point->is_beyond_reach =
                !battery_allows_point_when_fresh(survey->battery, vehicle, point);
            checks++;
        }
    }
    return checks;
}

bool point_survey_step(struct point_survey *survey)
{
    struct open_mission *mission = &survey->progress->mission;

    if (!point_survey_is_under_way(survey)) {
        begin_packs(survey);
    }
    for (int checks = 0; checks < CHECKS_PER_SLICE && survey->stage != SURVEY_IDLE;) {
        if (survey->points_left > mission->point_count) {
            survey->points_left = mission->point_count; /* Points have closed meanwhile. */
        }
        if (survey->points_left > 0) {
            struct open_point *point = &mission->points[--survey->points_left];
            checks += survey->stage == SURVEY_PACKS ? check_packs(survey, point)
                                                    : check_reach(survey, point);
        } else if (survey->stage == SURVEY_PACKS) {
            begin_reach(survey);
        } else {
            survey->stage = SURVEY_IDLE;
        }
    }
    return survey->stage == SURVEY_IDLE;
}

bool point_survey_is_under_way(const struct point_survey *survey)
{
    return survey->stage != SURVEY_IDLE && survey->mission_id == survey->progress->mission.id;
}

void point_survey_cancel(struct point_survey *survey)
{
    survey->stage = SURVEY_IDLE;
}
