#include "ground/checks/landing_site.h"

#include <math.h>

#include "core/config/margins.h"
#include "core/geo/plane.h"
#include "ground/fleet/pad_centre.h"

static const double ON_THE_PAD_M = 5;

/* A parked vehicle's position can wander by twice its error, and this is well beyond that. */
static const double CARRIED_M = 3 * (MARGIN_OWN_POSITION_ERROR_M + MARGIN_SHARED_POSITION_ERROR_M);

/* The cross-check covers what is left, as it covers a pad-height that is a little wrong. */
static const double LEVEL_M = 2;

/* The last status before a landing gives the ground's height only if it is this recent. */
enum { TOUCHDOWN_MS = 4000 };

/* A crew may also change pad-height to correct it for the pad. So on uneven ground, a new setting
 * must be nearer to the height of the landing than to the old setting. */
static bool has_setting_for_site(const struct mesh_status *status, const struct landing_site *site)
{
    double change_m = status->has_pad_height ? status->pad_height_m - site->pad_height_m : 0;

    if (fabs(site->rise_m) > LEVEL_M) {
        return fabs(change_m - site->rise_m) < fabs(change_m);
    }
    return fabs(change_m) > 0.05;
}

static bool is_at_landing_site(const struct fleet_vehicle *vehicle, struct geo_point place)
{
    const struct landing_site *site = &vehicle->landing.site;

    return geo_distance_m(place, site->place) < CARRIED_M &&
           geo_distance_m(place, site->former_pad) > ON_THE_PAD_M &&
           !has_setting_for_site(&vehicle->status, site);
}

/* A landing at home is aimed anywhere from where the vehicle took off to its pad's centre. */
static bool is_away_from_pad(const struct fleet_vehicle *vehicle, struct geo_point place)
{
    return plane_distance_to_segment_m(
               geo_between(vehicle->pad, place), (struct geo_offset){ 0 },
               geo_between(vehicle->pad, pad_centre_farthest_aim(vehicle))) > ON_THE_PAD_M;
}

static void note_landing(struct fleet_vehicle *vehicle)
{
    const struct mesh_status *status = &vehicle->status;
    struct fleet_vehicle_landing *landing = &vehicle->landing;
    struct landing_site *site = &landing->site;
    struct geo_point here = status->position.point;
    bool took_off_from_site = is_at_landing_site(vehicle, vehicle->pad);
    double pad_height_m = status->has_pad_height ? status->pad_height_m : vehicle->pad_height_m;

    if (!is_away_from_pad(vehicle, here)) {
        if (took_off_from_site || !geo_is_fix(site->place)) {
            return;
        }
        *site = LANDING_SITE_NONE;
    } else if (!(geo_distance_m(here, site->place) <= ON_THE_PAD_M) || took_off_from_site) {
        *site = (struct landing_site){
            .place = here,
            .former_pad = took_off_from_site ? site->former_pad : vehicle->pad,
            .rise_m = (took_off_from_site ? site->rise_m : 0) + landing->height_m - pad_height_m,
            .pad_height_m = pad_height_m,
        };
    }
    site->pad_height_m = pad_height_m;
    fleet_vehicle_save_now(vehicle);
}

/* A vehicle that gets no reports from its autopilot does not say that it is landed. The last two
 * hindrances can hide that lack. */
static bool knows_if_landed(const struct mesh_status *status)
{
    return !hindrance_hides_position(status->hindrance) &&
           status->hindrance != HINDRANCE_PREFLIGHT_CHECK &&
           status->hindrance != HINDRANCE_DUPLICATE_ID;
}

void landing_site_hear(struct fleet_vehicle *vehicle)
{
    const struct mesh_status *status = &vehicle->status;
    struct fleet_vehicle_landing *landing = &vehicle->landing;

    if (fleet_vehicle_has_original_schema(vehicle) || !knows_if_landed(status)) {
        return;
    }
    if (!status->landed) {
        landing->is_due = true;
        landing->height_m = status->position.height_m;
        landing->airborne_ms = status->time_ms;
        return;
    }
    if (landing->airborne_ms && status->time_ms - landing->airborne_ms > TOUCHDOWN_MS) {
        landing->height_m = NAN;
    }
    landing->airborne_ms = 0;
    if (landing->is_due && fleet_vehicle_has_position(vehicle)) {
        landing->is_due = false;
        fleet_vehicle_mark_unsaved(vehicle);
        note_landing(vehicle);
    }
}

bool landing_site_is_in_doubt(const struct fleet_vehicle *vehicle)
{
    return vehicle->status.landed && !(fabs(vehicle->landing.site.rise_m) <= LEVEL_M) &&
           is_at_landing_site(vehicle, vehicle->status.position.point);
}
