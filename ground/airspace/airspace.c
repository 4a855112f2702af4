#include "ground/airspace/airspace.h"

#include "core/config/margins.h"
#include "core/flight/space.h"
#include "ground/fleet/contact.h"
#include "ground/fleet/pad_centre.h"
#include "ground/terrain/flight_ground.h"

enum { PADS_PACED_M = MARGIN_ROUNDED_UP(MARGIN_PADS_PACED_M) };
_Static_assert(PADS_PACED_M == 15, "the manual and the hindrance say 15 m");

/* A clearance that is right to within this distance is not worth storing again. */
static const double SAME_PLACE_M = 1;

static const double AT_CRUISE_HEIGHT_M = MARGIN_HEIGHT_HOLDING_M;
static const double OVER_ITS_PAD_M = 3;
static const double OVER_ITS_SPOT_M = 2;

static void grant(struct fleet_vehicle *vehicle, struct clearance clearance)
{
    vehicle->airspace.clearance = clearance;
    vehicle->airspace.is_narrowed = false;
    fleet_vehicle_mark_unsaved(vehicle);
}

static struct clearance needed_at_rest(const struct fleet_vehicle *vehicle)
{
    const struct mesh_position *here = &vehicle->status.position;
    double rise_m = here->height_m - vehicle->cruise_height_m;
    bool is_low = rise_m < -AT_CRUISE_HEIGHT_M && geo_distance_m(here->point, vehicle->pad) >
                                                      MARGIN_TRACKING_ERROR_M + MARGIN_PAD_SLACK_M;

    if (vehicle->work.duty == DUTY_PARKED) {
        return (struct clearance){ vehicle->pad, vehicle->pad, .spot = GEO_NOWHERE };
    }
    return (struct clearance){ here->point, here->point, .spot = is_low ? here->point : GEO_NOWHERE,
                               .is_above = rise_m > AT_CRUISE_HEIGHT_M };
}

static bool is_same_leg(const struct clearance *a, const struct clearance *b)
{
    return geo_distance_m(a->from, b->from) < SAME_PLACE_M &&
           geo_distance_m(a->to, b->to) < SAME_PLACE_M && a->descends == b->descends &&
           a->is_above == b->is_above;
}

bool airspace_is_terrain_in_the_way(const struct airspace *airspace,
                                    const struct fleet_vehicle *vehicle, struct flight_place to,
                                    const struct work_space *space)
{
    return airspace->fleet->limits.has_terrain && vehicle->work.duty != DUTY_PARKED &&
           !flight_ground_allows_direct(airspace->fleet, &airspace->zones->routers.zones, vehicle,
                                        fleet_vehicle_place(vehicle),
                                        &(struct flight_job){ to, *space });
}

static struct clearance needed_for_leg(const struct airspace *airspace,
                                       const struct fleet_vehicle *vehicle, struct flight_place to,
                                       const struct work_space *space)
{
    struct clearance wanted = needed_at_rest(vehicle);
    const struct cleared_space work =
        space_around(space, to.point, isnan(to.height_m) ? vehicle->cruise_height_m : to.height_m);

    wanted.to = to.point;
    wanted.space = *space;
    wanted.descends = work.low_m < vehicle->cruise_height_m;
    wanted.is_above |= work.high_m > vehicle->cruise_height_m;
    wanted.via_pad = airspace_is_terrain_in_the_way(airspace, vehicle, to, space);
    return wanted;
}

bool airspace_is_leg_clear(const struct airspace *airspace, const struct fleet_vehicle *vehicle,
                           struct flight_place to, const struct work_space *space)
{
    struct clearance wanted = needed_for_leg(airspace, vehicle, to, space);

    return !airspace->separation->plan_leg(airspace->fleet, airspace->zones, vehicle, &wanted) &&
           !wanted.via_pad;
}

struct fleet_vehicle *airspace_grant_leg(const struct airspace *airspace,
                                         struct fleet_vehicle *vehicle, struct flight_place to,
                                         const struct work_space *space)
{
    struct clearance wanted = needed_for_leg(airspace, vehicle, to, space);
    struct fleet_vehicle *blocker =
        airspace->separation->plan_leg(airspace->fleet, airspace->zones, vehicle, &wanted);
    if (!blocker) {
        grant(vehicle, wanted);
    }
    return blocker;
}

struct fleet_vehicle *airspace_grant_spot(const struct airspace *airspace,
                                          struct fleet_vehicle *vehicle)
{
    struct clearance wanted = needed_at_rest(vehicle);
    struct fleet_vehicle *blocker =
        airspace->separation->find_crossing(airspace->fleet, vehicle, wanted.to);

    wanted.spot = wanted.to;
    wanted.detours = vehicle->airspace.clearance.detours;
    if (!blocker) {
        grant(vehicle, wanted);
    }
    return blocker;
}

/* A vehicle that sinks below its cruise height holds a spot without having been granted it. */
bool airspace_holds_clear_spot(const struct airspace *airspace, const struct fleet_vehicle *vehicle)
{
    const struct mesh_position *here = &vehicle->status.position;
    struct geo_point spot = vehicle->airspace.clearance.spot;
    bool is_over_spot = geo_distance_m(here->point, spot) < OVER_ITS_SPOT_M;

    if (!is_over_spot) {
        return false;
    }
    const struct fleet_vehicle *lowest =
        airspace->separation->find_crossing(airspace->fleet, vehicle, spot);
    return !lowest || here->height_m < lowest->cruise_height_m;
}

/* If the order has to be repeated, it must not lead the vehicle back over its pad. */
static void forget_passed_pad(struct fleet_vehicle *vehicle)
{
    if (vehicle->airspace.clearance.via_pad && vehicle->work.duty == DUTY_MEASURING &&
        fleet_vehicle_has_acknowledged_order(vehicle) &&
        geo_distance_m(vehicle->status.position.point, vehicle->pad) < OVER_ITS_PAD_M) {
        struct clearance rest = vehicle->airspace.clearance;
        rest.from = vehicle->pad;
        rest.via_pad = false;
        grant(vehicle, rest);
    }
}

static bool can_be_narrowed(const struct airspace *airspace, const struct fleet_vehicle *vehicle)
{
    if (vehicle->work.duty == DUTY_PARKED) {
        return geo_is_fix(vehicle->pad);
    }
    return fleet_vehicle_duty(vehicle)->hovers && fleet_vehicle_is_still(vehicle) &&
           site_zones_are_acknowledged(airspace->zones, vehicle);
}

void airspace_narrow(const struct airspace *airspace, struct fleet_vehicle *vehicle)
{
    const struct clearance *held = &vehicle->airspace.clearance;

    forget_passed_pad(vehicle);
    if (!can_be_narrowed(airspace, vehicle)) {
        return;
    }
    struct clearance needed = needed_at_rest(vehicle);
    if (vehicle->airspace.is_narrowed && is_same_leg(held, &needed) &&
        geo_is_fix(held->spot) == geo_is_fix(needed.spot)) {
        return;
    }
    if (vehicle->work.duty != DUTY_PARKED) {
        needed.detours = airspace->separation->detours(airspace->zones, vehicle, &needed);
    } else if (vehicle->airspace.is_narrowed) {
        vehicle->airspace.clearance = needed; /* GPS wander is not worth a write to the disk. */
        return;
    }
    grant(vehicle, needed);
    vehicle->airspace.is_narrowed = true;
}

void airspace_widen(const struct airspace *airspace, struct fleet_vehicle *vehicle)
{
    struct clearance wider = vehicle->airspace.clearance;

    if (vehicle->work.duty != DUTY_PARKED) {
        struct route_hull detours = airspace->separation->detours(airspace->zones, vehicle, &wider);
        wider.detours = route_hull_union(&wider.detours, &detours);
        grant(vehicle, wider);
    }
}

void airspace_follow_manual(const struct airspace *airspace, struct fleet_vehicle *vehicle)
{
    const struct mesh_intent *intent = &vehicle->status.intent;
    struct clearance needed = needed_at_rest(vehicle);

    needed.to = intent->state == INTENT_NONE ? needed.to : intent->target;
    needed.descends = geo_is_fix(needed.spot);
    if (mesh_status_is_located(&vehicle->status) &&
        !is_same_leg(&vehicle->airspace.clearance, &needed)) {
        needed.detours = airspace->separation->detours(airspace->zones, vehicle, &needed);
        grant(vehicle, needed);
    }
}

void airspace_follow_swarm(struct fleet_vehicle *vehicle, struct geo_point to)
{
    vehicle->airspace.clearance.from = vehicle->status.position.point;
    vehicle->airspace.clearance.to = to;
    fleet_vehicle_mark_unsaved(vehicle);
}

bool airspace_is_pad_crossed(const struct airspace *airspace, const struct fleet_vehicle *vehicle)
{
    return airspace->separation->find_crossing(airspace->fleet, vehicle, vehicle->pad) ||
           airspace->separation->find_crossing(airspace->fleet, vehicle,
                                               pad_centre_farthest_aim(vehicle));
}

/* The distance to the nearest of the places where other vehicles stand or may land. With
 * `to_centres`, each pad counts as its centre. */
static double room_m(const struct airspace *airspace, const struct fleet_vehicle *vehicle,
                     struct geo_point place, bool to_centres)
{
    const struct plane plane = plane_at(place);
    const struct geo_offset here = { 0 };
    double least_m = INFINITY;

    FOR_EACH_VEHICLE (other, airspace->fleet) {
        bool is_there =
            airspace->fleet->now_ms - other->contact.heard_ms < CONTACT_STILL_THERE_MS ||
            fleet_vehicle_may_be_airborne(other);
        if (other == vehicle || !is_there) {
            continue;
        }
        double distance_m = plane_distance_m(here, plane_project(&plane, other->pad));
        /* The test only saves time: the centre of a pad so far away cannot matter. */
        if (distance_m < MARGIN_PADS_PACED_M + MARGIN_PAD_STRAY_M) {
            distance_m =
                to_centres ? geo_distance_m(place, pad_centre_of(other))
                           : fmin(distance_m, geo_distance_m(place, pad_centre_nearest_aim(other)));
        }
        if (airspace->separation->reserves_spot(other)) {
            struct geo_offset spot = plane_project(&plane, other->airspace.clearance.spot);
            distance_m = fmin(distance_m, plane_distance_m(here, spot));
        }
        least_m = fmin(least_m, distance_m);
    }
    return least_m;
}

bool airspace_is_near_other_pad(const struct airspace *airspace,
                                const struct fleet_vehicle *vehicle, struct geo_point place)
{
    return room_m(airspace, vehicle, place, false) < MARGIN_PADS_PACED_M;
}

static bool is_centre_crowded(const struct airspace *airspace, const struct fleet_vehicle *vehicle)
{
    return room_m(airspace, vehicle, pad_centre_of(vehicle), true) < MARGIN_PAD_CENTRES_APART_M;
}

bool airspace_is_pad_crowded(const struct airspace *airspace, const struct fleet_vehicle *vehicle)
{
    double pad_room_m = room_m(airspace, vehicle, vehicle->pad, false);

    return pad_room_m < MARGIN_BESIDE_M || is_centre_crowded(airspace, vehicle) ||
           (pad_room_m < MARGIN_BESIDE_M + MARGIN_PAD_CORRECTION_M &&
            room_m(airspace, vehicle, pad_centre_nearest_aim(vehicle), false) < MARGIN_BESIDE_M);
}

/* A vehicle that steers itself in layers knows only where the others took off. */
static bool is_any_other_steering_itself(const struct fleet_state *fleet,
                                         const struct fleet_vehicle *vehicle)
{
    FOR_EACH_VEHICLE (other, fleet) {
        if (other != vehicle && (other->work.duty == DUTY_MANUAL || other->status.is_aside)) {
            return true;
        }
    }
    return false;
}

static bool has_room_to_land(const struct airspace *airspace, const struct fleet_vehicle *vehicle,
                             struct geo_point place)
{
    return room_m(airspace, vehicle, place, false) >= MARGIN_BESIDE_M &&
           room_m(airspace, vehicle, place, true) >= MARGIN_BESIDE_M &&
           !site_zones_forbid_landing(airspace->zones, place) &&
           !airspace->separation->find_crossing(airspace->fleet, vehicle, place);
}

struct geo_point airspace_landing_aim(const struct airspace *airspace,
                                      const struct fleet_vehicle *vehicle)
{
    double wanted_m = geo_distance_m(vehicle->pad, pad_centre_farthest_aim(vehicle));

    if (wanted_m > MARGIN_PAD_CORRECTION_M &&
        (airspace->fleet->config->limits.shares_heights ||
         !is_any_other_steering_itself(airspace->fleet, vehicle))) {
        for (int reach_m = (int)ceil(fmin(wanted_m, MARGIN_PAD_WANDER_M));
             reach_m > MARGIN_PAD_CORRECTION_M; reach_m--) {
            struct geo_point aim = pad_centre_aim(vehicle, reach_m);
            if (has_room_to_land(airspace, vehicle, aim)) {
                return aim;
            }
        }
    }
    return pad_centre_nearest_aim(vehicle);
}

/* The first fix after power-up is often the worst, so a centre that will not do is taken again.
 * Only a better place is taken, or the centre would wander along with the pad. */
void airspace_review_pad_centre(const struct airspace *airspace, struct fleet_vehicle *vehicle)
{
    if (vehicle->work.duty != DUTY_PARKED || !geo_is_fix(vehicle->pad_centre) ||
        geo_is_same(vehicle->pad_centre, vehicle->pad)) {
        return;
    }
    bool will_not_do = is_centre_crowded(airspace, vehicle) ||
                       site_zones_forbid_landing(airspace->zones, vehicle->pad_centre);

    if (will_not_do &&
        room_m(airspace, vehicle, vehicle->pad, true) >= MARGIN_PAD_CENTRES_APART_M &&
        !site_zones_forbid_landing(airspace->zones, vehicle->pad)) {
        pad_centre_reset(vehicle);
    }
}

double airspace_floor_m(const struct fleet_state *fleet)
{
    double floor_m = FLEET_LOWEST_MEASURING_M;

    FOR_EACH_VEHICLE (vehicle, fleet) {
        floor_m = fmax(floor_m, round(vehicle->pad_height_m) +
                                    (double)fleet->config->limits.layer_spacing_m);
    }
    return floor_m;
}
