#include "ground/missions/eligibility.h"

#include <string.h>

#include "core/base/text.h"
#include "ground/checks/needs.h"

static struct ineligibility because(const char *text)
{
    struct ineligibility why;

    text_copy(why.text, sizeof why.text, text);
    return why;
}

static bool is_plain_measurement(const struct mesh_work *work)
{
    return strcmp(work_protocol(work), WORK_DEFAULT_PROTOCOL) == 0 && !work->params[0] &&
           work_space_is_point(&work->space);
}

/* Everything but the height, which depends on which other vehicles are fit. */
static struct ineligibility unfit_for_work(const struct open_mission *mission,
                                           const struct fleet_vehicle *vehicle)
{
    if (!open_mission_allows_vehicle(mission, vehicle->id)) {
        return because("is not among the request's vehicles");
    }
    if (fleet_vehicle_is_enrolled(vehicle) && fleet_vehicle_has_original_schema(vehicle) &&
        !is_plain_measurement(&mission->terms.work)) {
        return because("has the original schema, and can only take a single measurement");
    }
    return because(needs_lack(vehicle, &mission->terms.needs).text);
}

uint64_t eligibility_fit_vehicles(const struct fleet_state *fleet,
                                  const struct open_mission *mission)
{
    uint64_t fit = 0;

    FOR_EACH_VEHICLE (vehicle, fleet) {
        fit |= unfit_for_work(mission, vehicle).text[0] ? 0 : fleet_vehicle_bit(vehicle);
    }
    return fit;
}

static bool reaches_height(const struct fleet_state *fleet, const struct separation *separation,
                           const struct open_mission *mission, const struct fleet_vehicle *vehicle,
                           uint64_t fit)
{
    double high_m = mission->terms.work.space.high_m;
    bool must_climb =
        vehicle->cruise_height_m < fmax(mission->terms.height_m, high_m ? high_m : NAN);

    return !must_climb || separation->may_climb(fleet, vehicle, fit);
}

struct ineligibility eligibility_hindrance(const struct fleet_state *fleet,
                                           const struct separation *separation,
                                           const struct open_mission *mission,
                                           const struct fleet_vehicle *vehicle)
{
    const struct ineligibility why = unfit_for_work(mission, vehicle);

    return why.text[0] || reaches_height(fleet, separation, mission, vehicle,
                                         eligibility_fit_vehicles(fleet, mission))
               ? why
               : because("cruises below the request's height");
}

uint64_t eligibility_vehicles(const struct fleet_state *fleet, const struct separation *separation,
                              const struct open_mission *mission)
{
    uint64_t fit = eligibility_fit_vehicles(fleet, mission);
    uint64_t eligible = 0;

    FOR_EACH_VEHICLE (vehicle, fleet) {
        if (reaches_height(fleet, separation, mission, vehicle, fit)) {
            eligible |= fleet_vehicle_bit(vehicle);
        }
    }
    return eligible & fit;
}
