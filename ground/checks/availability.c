#include "ground/checks/availability.h"

#include <math.h>

#include "core/flight/heights.h"
#include "ground/fleet/pad_centre.h"
#include "ground/terrain/ground_checks.h"

static const double OFF_THE_SITE_PAD_M = 10;

static const char OTHER_SPACING[] =
    "has a different layer-spacing from the ground: give both the same";

/* HINDRANCE_OTHER_HEIGHTS is not here, because the ground may know a more exact reason. */
static const char *const REPORTED[HINDRANCE_COUNT] = {
    [HINDRANCE_POOR_FIX] = "has a poor GPS fix: wait for more satellites, or give it more open sky",
    [HINDRANCE_ESTIMATOR] =
        "has an estimator that has not settled: leave it still, away from metal",
    [HINDRANCE_AUTOPILOT] =
        "gets no messages from its autopilot, or has no position: if that lasts a minute, "
        "check the cable and run bandada-vehicle check",
    [HINDRANCE_PREFLIGHT_CHECK] = "is running its preflight check",
    [HINDRANCE_DUPLICATE_ID] = "has the same id as another vehicle: give each vehicle its own id",
    [HINDRANCE_FAILSAFES] =
        "has wrong failsafe settings in its autopilot: run bandada-vehicle check",
    [HINDRANCE_FIRMWARE] =
        "has an autopilot or a firmware version that is not supported: bandada-vehicle "
        "check names it",
    [HINDRANCE_SIGNED_LINK] =
        "is ignored by its autopilot, which requires signed messages: switch MAVLink "
        "signing off",
    [HINDRANCE_SYSTEM_ID] =
        "has another device with its computer's MAVLink system id: give that device another "
        "id, as bandada-vehicle check explains",
    [HINDRANCE_PREARM] =
        "does not pass its autopilot's pre-arm checks: bandada-vehicle check gives the "
        "autopilot's reason",
    [HINDRANCE_OTHER_SPACING] = OTHER_SPACING,
    [HINDRANCE_TERRAIN] =
        "has not yet received and saved the site's terrain and its heights: if that lasts "
        "two minutes, check its radio and its disk",
    [HINDRANCE_PAD_HEIGHT] =
        "has a pad-height outside -100 to 25 m, on a site with no elevation model: give "
        "the height above the site's datum, not above sea level",
    [HINDRANCE_PLANNER_MEMORY] =
        "has not shown that its autopilot has the memory to return round the fence and "
        "keep-out areas: reboot the autopilot, or draw fewer circles and corners",
    [HINDRANCE_POOR_ALTITUDE] =
        "has a GPS altitude that is too poor for this layer-spacing: wait for a better "
        "fix, or widen the spacing",
    [HINDRANCE_WARMING_UP] =
        "waits for its barometer to warm up: leave it switched on, and do not move it",
};

static const char *on_board_hindrance(const struct fleet_vehicle *vehicle)
{
    const struct mesh_status *status = &vehicle->status;
    const char *reported = REPORTED[status->hindrance];

    if (!vehicle->contact.is_online) {
        return "is not in contact";
    }
    if (status->descent.cause != DESCENT_NONE) {
        return "is coming down away from its pad, by a failsafe or a pilot: keep people away";
    }
    if (status->has_lost_position) {
        return "has no position that its autopilot trusts: give its GPS open sky, and run "
               "bandada-vehicle check";
    }
    if (reported) {
        return reported;
    }
    if (vehicle->pad_hindrance[0]) {
        return vehicle->pad_hindrance;
    }
    if (vehicle->height_hindrance[0]) {
        return vehicle->height_hindrance;
    }
    if (status->hindrance == HINDRANCE_OTHER_HEIGHTS) {
        return "disagrees about heights with a vehicle that is in the air: check its pad-height";
    }
    if (status->is_overridden ||
        (vehicle->work.duty == DUTY_PARKED && !status->landed && !status->was_driven)) {
        return "is flown by a pilot or a failsafe";
    }
    if (isnan(status->battery_pct)) {
        return "does not know its battery's level: bandada-vehicle check gives the reason";
    }
    return status->ready && geo_is_fix(vehicle->pad) ? NULL : "is not ready";
}

static const char *site_hindrance(const struct availability *availability,
                                  const struct fleet_vehicle *vehicle)
{
    bool is_parked = vehicle->work.duty == DUTY_PARKED;

    if (is_parked && geo_distance_m(vehicle->pad, vehicle->site_pad) > OFF_THE_SITE_PAD_M) {
        return "stands more than 10 m from the pad that the site has for it";
    }
    if (is_parked && site_zones_forbid_landing(availability->zones, vehicle->pad)) {
        return "stands outside the fence, in a keep-out area or within 5 m of an edge";
    }
    if (!site_zones_are_acknowledged(availability->zones, vehicle)) {
        return "has not acknowledged the fence";
    }
    return ground_checks_site_hindrance(availability->fleet, vehicle);
}

static const char *separation_hindrance(const struct availability *availability,
                                        const struct fleet_vehicle *vehicle,
                                        const struct flight_limits *limits)
{
    const struct flight_limits *settings = &availability->fleet->config->limits;

    if (vehicle->status.landed && !fleet_vehicle_has_original_schema(vehicle) &&
        !heights_suit_spacing(limits, vehicle->id, vehicle->status.layer_spacing_m)) {
        return OTHER_SPACING;
    }
    if (availability->separation->needs_traffic_state != vehicle->status.traffic.is_present) {
        return "has a different share-heights setting from the ground";
    }
    if (!heights_has_return(limits, vehicle->id) && !limits->allows_emergency_landings) {
        return "has no RTL height of its own: raise the ceiling, lower shared-top or "
               "layer-spacing, or set emergency-landings if it may land anywhere on the site";
    }
    if (heights_cruise_m(settings, vehicle->id) > limits->ceiling_m) {
        return "has a cruise height above the ceiling: raise ceiling, narrow layer-spacing, or set "
               "share-heights";
    }
    if (vehicle->work.duty == DUTY_PARKED &&
        airspace_is_pad_crowded(availability->airspace, vehicle)) {
        return "stands less than 15 m from where another vehicle has stood in the last 10 minutes";
    }
    if (vehicle->work.duty == DUTY_PARKED && pad_centre_is_too_far(vehicle)) {
        return "has strayed more than 15 m from its mark: carry it back";
    }
    return NULL;
}

static const char *service_hindrance(const struct fleet_vehicle *vehicle)
{
    if (vehicle->service.state == SERVICE_HELD) {
        return "is held by an operator";
    }
    if (vehicle->service.state == SERVICE_UNRELEASED) {
        return "waits for an operator to release it";
    }
    return fleet_vehicle_duty(vehicle)->must_land ? "must land first" : NULL;
}

/* What keeps the vehicle from flying at all, whether on an order or under manual control. */
static const char *flight_hindrance(const struct availability *availability,
                                    const struct fleet_vehicle *vehicle,
                                    const struct flight_limits *limits)
{
    const char *hindrance = on_board_hindrance(vehicle);

    hindrance = hindrance ? hindrance : radio_watch_hindrance(availability->radios, vehicle);
    hindrance = hindrance ? hindrance : site_hindrance(availability, vehicle);
    hindrance = hindrance ? hindrance : separation_hindrance(availability, vehicle, limits);
    return hindrance ? hindrance : service_hindrance(vehicle);
}

static const char *work_hindrance(const struct availability *availability,
                                  const struct fleet_vehicle *vehicle,
                                  const struct flight_limits *limits)
{
    const char *hindrance = flight_hindrance(availability, vehicle, limits);

    if (vehicle->contact.is_online && vehicle->status.needs_upgrade) {
        return FLEET_NEEDS_UPGRADE;
    }
    if (hindrance) {
        return hindrance;
    }
    if (vehicle->work.duty == DUTY_MANUAL) {
        return "is driven by hand";
    }
    if (vehicle->scripts.is_stalled) {
        return "has not received its scripts, because the radio is full or loses too much: check "
               "its link, and slot-bytes";
    }
    if (availability->fleet->now_ms < vehicle->failures.rest_until_ms) {
        return "gets no work for 30 s after a failed order";
    }
    return NULL;
}

const char *availability_hindrance(const struct availability *availability,
                                   const struct fleet_vehicle *vehicle)
{
    const char *hindrance = work_hindrance(availability, vehicle, &availability->fleet->limits);

    return hindrance ? hindrance : ground_checks_lift_hindrance(availability->fleet, vehicle);
}

bool availability_is_in_service(const struct availability *availability,
                                const struct fleet_vehicle *vehicle)
{
    return !work_hindrance(availability, vehicle, &availability->fleet->config->limits);
}

bool availability_allows_work(const struct availability *availability,
                              const struct fleet_vehicle *vehicle)
{
    return !availability_hindrance(availability, vehicle);
}

bool availability_allows_manual_control(const struct availability *availability,
                                        const struct fleet_vehicle *vehicle)
{
    const struct fleet_state *fleet = availability->fleet;
    bool awaits_lift = vehicle->status.landed &&
                       (fleet->terrain.wait || ground_checks_lift_hindrance(fleet, vehicle));
    bool would_climb_into_a_leg =
        vehicle->status.landed && airspace_is_pad_crossed(availability->airspace, vehicle);

    return !flight_hindrance(availability, vehicle, &fleet->limits) && !awaits_lift &&
           !would_climb_into_a_leg;
}

bool availability_update(const struct availability *availability, struct fleet_vehicle *vehicle)
{
    bool is_available = availability_allows_work(availability, vehicle);
    bool has_changed = is_available != vehicle->was_available;

    vehicle->was_available = is_available;
    return has_changed;
}
