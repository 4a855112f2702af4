#include "ground/checks/height_watch.h"

#include <math.h>
#include <stdio.h>

#include "core/config/margins.h"
#include "ground/checks/landing_site.h"
#include "ground/terrain/ground_checks.h"

/* A ground that has just started listens for this long, unless it hears every vehicle sooner. */
enum { LISTEN_MS = 3000 };

#define HINDER(vehicle, ...)                                                                       \
    snprintf((vehicle)->height_hindrance, sizeof(vehicle)->height_hindrance, __VA_ARGS__)

static bool is_still_listening(const struct fleet_state *fleet)
{
    FOR_EACH_VEHICLE (vehicle, fleet) {
        if (fleet_vehicle_is_enrolled(vehicle) && !vehicle->status.vehicle_id &&
            fleet->now_ms - vehicle->contact.heard_ms < LISTEN_MS) {
            return true;
        }
    }
    return false;
}

static void hinder_at_landing_site(struct fleet_vehicle *vehicle)
{
    const struct landing_site *site = &vehicle->landing.site;

    if (isnan(site->rise_m)) {
        HINDER(vehicle, "has landed away from its pad, at an unknown height: carry it back, or "
                        "set pad-height for where it stands");
    } else {
        HINDER(vehicle,
               "has landed away from its pad, at a height of about %.0f m: carry it back, or set "
               "pad-height for where it stands",
               site->pad_height_m + site->rise_m);
    }
}

static void compare(const struct height_watch *watch, struct fleet_vehicle *vehicle)
{
    const struct fleet_state *fleet = watch->fleet;
    const struct datum_band band =
        datum_find_band(&watch->table, &fleet->config->limits, DATUM_FOR_LAUNCH, fleet->now_ms);
    double altitude_m = vehicle->status.datum_altitude_m;
    double rise_m = altitude_m - datum_middle_m(&band);
    bool disagrees = datum_excess_m(&band, altitude_m) != 0;
    /* Simulated terrain stays at the elevation that the site had when the simulation began. */
    double elevation_m = fleet->config->releases_by_itself ? NAN : watch->zones->elevation_m;

    if (disagrees && band.lacks_majority) {
        HINDER(vehicle,
               "disagrees with another vehicle about heights by %.1f m: check the pad-height of "
               "each, or widen layer-spacing",
               2 * fabs(rise_m));
    } else if (disagrees) {
        HINDER(vehicle,
               "stands %.1f m %s than its pad-height says, by the other vehicles' GPS: correct "
               "pad-height, or widen layer-spacing",
               fabs(rise_m), rise_m > 0 ? "higher" : "lower");
    } else if (fabs(altitude_m - elevation_m) > MARGIN_ELEVATION_ERROR_M) {
        HINDER(vehicle,
               "puts the datum at %.0f m above sea level, and the site's elevation is %.0f m: "
               "correct pad-height or the elevation",
               altitude_m, elevation_m);
    } else if (is_still_listening(fleet)) {
        HINDER(vehicle, "waits for the ground to hear the other vehicles");
    }
}

void height_watch_hear(struct height_watch *watch, struct fleet_vehicle *vehicle)
{
    vehicle->height_hindrance[0] = '\0';
    ground_checks_review_pad(watch->fleet, vehicle);
    landing_site_hear(vehicle);
    if (landing_site_is_in_doubt(vehicle)) {
        datum_forget(&watch->table, vehicle->id);
        vehicle->pad_hindrance[0] = '\0'; /* It would not say that the vehicle has left its pad. */
        hinder_at_landing_site(vehicle);
        return;
    }
    datum_hear(&watch->table, &vehicle->status, watch->fleet->now_ms);
    if (vehicle->status.landed && vehicle->status.has_datum) {
        compare(watch, vehicle);
    }
}

struct datum_band height_watch_band(const struct height_watch *watch)
{
    const struct fleet_state *fleet = watch->fleet;

    return datum_find_band(&watch->table, &fleet->config->limits, DATUM_FOR_FLIGHT, fleet->now_ms);
}
