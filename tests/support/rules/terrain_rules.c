#include "tests/support/rules/terrain_rules.h"

#include <inttypes.h>

#include "core/config/margins.h"

enum { LOOK_PERIOD_MS = 200 };

/* When a barometer is corrected, the aircraft takes a few seconds to reach its new height. */
static const double FADING_M = 0.1 * LOOK_PERIOD_MS / 1000;

/* A vehicle that must leave a take-off or a landing while it is low keeps only this clearance. */
static const double ASIDE_CLEARANCE_M = 5;
static const double FARTHEST_ASIDE_M = 150;

static bool is_in_column(const struct aircraft *aircraft, struct geo_point foot)
{
    return geo_distance_m(aircraft->truth.place, foot) <= MARGIN_COLUMN_RADIUS_M;
}

/* An aircraft may be low over its pad, and over the place where it has stood or begun to land. */
static bool may_be_low(const struct aircraft *aircraft, const struct terrain_watch *watch)
{
    return is_in_column(aircraft, aircraft->pad) || is_in_column(aircraft, watch->stood_at) ||
           is_in_column(aircraft, watch->landing_at);
}

/* The other aircraft is coming down unbidden, has done so, or lies on this one's pad. */
static bool may_have_moved_aside(struct fleet *fleet, const struct aircraft *aircraft,
                                 const struct terrain_watch *watch)
{
    FOR_EACH_AIRCRAFT (other, fleet) {
        if (other != aircraft && (other->is_forced_down || other->is_piloted ||
                                  (!other->truth.armed && is_in_column(other, watch->stood_at)))) {
            return watch->has_left_low &&
                   geo_distance_m(aircraft->truth.place, watch->left_at) <= FARTHEST_ASIDE_M;
        }
    }
    return false;
}

static void judge(struct fleet *fleet, const struct aircraft *aircraft, struct terrain_watch *watch)
{
    const struct flight_limits *limits = &fleet->config.limits;
    const char *mode = copter_mode_name(aircraft->truth.custom_mode);
    double above_m = aircraft->truth.altitude_m - fleet_ground_m(fleet, aircraft->truth.place);

    fleet->greatest_above_ground_m = fmax(fleet->greatest_above_ground_m, above_m);
    if (above_m > limits->ceiling_m + watch->too_high_m) {
        fleet_fail(fleet,
                   "vehicle %" PRIu32 " is %.1f m above the ground in %s, over a ceiling of %.1f m",
                   aircraft->id, above_m, mode, limits->ceiling_m);
    }
    if (may_be_low(aircraft, watch)) {
        watch->left_at = aircraft->truth.place;
        watch->has_left_low = above_m < limits->ground_clearance_m + ASIDE_CLEARANCE_M;
        return;
    }
    if (above_m >= ASIDE_CLEARANCE_M - watch->too_low_m &&
        may_have_moved_aside(fleet, aircraft, watch)) {
        return;
    }
    fleet->least_above_ground_m = fmin(fleet->least_above_ground_m, above_m);
    if (above_m < limits->ground_clearance_m - watch->too_low_m) {
        fleet_fail(fleet, "vehicle %" PRIu32 " is only %.1f m above the ground in %s", aircraft->id,
                   above_m, mode);
    }
}

/* No aircraft can keep its distance from the ground better than it knows its height. That error
 * has its own rule, in hazards/altimeters.c. */
void terrain_rules_check(struct fleet *fleet, struct aircraft *aircraft)
{
    struct terrain_watch *watch = &fleet->terrain_watches[aircraft->id];

    if (fleet->now_ms % LOOK_PERIOD_MS != 0) {
        return;
    }
    watch->too_high_m =
        fmax(watch->too_high_m - FADING_M, fmax(aircraft_height_error_m(aircraft), 0));
    watch->too_low_m =
        fmax(watch->too_low_m - FADING_M, fmax(-aircraft_height_error_m(aircraft), 0));

    bool is_excused = aircraft->is_piloted || aircraft->is_forced_down;
    if (copter_has_crashed(aircraft->copter) && !is_excused) {
        fleet_fail(fleet, "vehicle %" PRIu32 " has flown into the ground", aircraft->id);
    }
    if (aircraft->truth.landed_state == MAV_LANDED_STATE_ON_GROUND) {
        watch->stood_at = watch->landing_at = aircraft->truth.place;
        return;
    }
    if (aircraft->truth.landed_state == MAV_LANDED_STATE_LANDING) {
        watch->landing_at = aircraft->truth.place;
    }
    if (!is_excused) {
        judge(fleet, aircraft, watch);
    }
}
