#include "ground/terrain/ground_checks.h"

#include <stdio.h>

#include "core/config/margins.h"
#include "core/flight/band.h"

static const double STEEPEST_LANDING_DEG = 15;

/* The part of a pad-height's error that neither the GPS error on a slope explains, nor the band's
 * own margin covers. */
static double find_excess_m(const struct fleet_state *fleet, struct geo_point pad, double set_m)
{
    const struct terrain_range ground = band_ground_under(&fleet->terrain.heights, &pad, 1, 0);
    double spare_m = MARGIN_BAND_M - MARGIN_HEIGHT_HOLDING_M;

    return fmax(set_m - ground.high_m - spare_m, 0) + fmin(set_m - ground.low_m + spare_m, 0);
}

void ground_checks_review_pad(const struct fleet_state *fleet, struct fleet_vehicle *vehicle)
{
    const struct mesh_status *status = &vehicle->status;
    char *text = vehicle->pad_hindrance;
    size_t size = sizeof vehicle->pad_hindrance;

    text[0] = '\0';
    if (!fleet->limits.has_terrain || !status->landed) {
        return;
    }
    double ground_m = terrain_altitude_m(&fleet->terrain.heights, status->position.point);
    double set_m = status->has_pad_height ? status->pad_height_m : status->position.height_m;

    if (isnan(ground_m)) {
        snprintf(text, size, "stands where the elevation model has no data");
    } else if (fabs(set_m - ground_m) > MARGIN_PAD_HEIGHT_M) {
        snprintf(text, size,
                 "has a pad-height of %.1f m, and the elevation model has its pad at %.1f m above "
                 "the datum: set pad-height = %.1f",
                 set_m, ground_m, ground_m);
    }
    vehicle->height_excess_m = text[0] ? 0 : find_excess_m(fleet, status->position.point, set_m);
}

bool ground_checks_is_ground_unknown(const struct fleet_state *fleet)
{
    return fleet->config->needs_known_ground && !fleet->limits.has_terrain &&
           !fleet->terrain.is_declared_flat;
}

const char *ground_checks_site_hindrance(const struct fleet_state *fleet,
                                         const struct fleet_vehicle *vehicle)
{
    if (vehicle->work.duty != DUTY_PARKED) {
        return NULL;
    }
    if (!fleet->limits.has_terrain) {
        return ground_checks_is_ground_unknown(fleet)
                   ? "stays down until the site's ground is known: import an elevation model, or "
                     "run bandada site flat if the ground is level"
                   : NULL;
    }
    if (fleet_vehicle_has_original_schema(vehicle)) {
        return "has the original schema, and cannot fly on a site with an elevation model";
    }
    return vehicle->status.terrain.hash != fleet->terrain.copy.hash
               ? "has not yet received the site's terrain"
               : NULL;
}

const char *ground_checks_lift_hindrance(const struct fleet_state *fleet,
                                         const struct fleet_vehicle *vehicle)
{
    return vehicle->work.duty == DUTY_PARKED && !fleet->terrain.wait &&
                   vehicle->status.terrain.lift_m != fleet->limits.lift_m
               ? "has not yet taken the fleet's lift"
               : NULL;
}

static double rise_m(const struct terrain *heights, struct geo_point place, struct geo_offset by)
{
    return terrain_altitude_m(heights, geo_moved(place, by)) -
           terrain_altitude_m(heights,
                              geo_moved(place, (struct geo_offset){ -by.north_m, -by.east_m }));
}

bool ground_checks_is_too_steep(const struct fleet_state *fleet, struct geo_point place)
{
    const struct terrain *heights = &fleet->terrain.heights;
    double reach_m = MARGIN_GROUND_BESIDE_M;

    return fleet->limits.has_terrain &&
           !(hypot(rise_m(heights, place, (struct geo_offset){ reach_m, 0 }),
                   rise_m(heights, place, (struct geo_offset){ 0, reach_m })) <=
             2 * reach_m * tan(geo_radians(STEEPEST_LANDING_DEG)));
}
