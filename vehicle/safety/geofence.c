#include "vehicle/safety/geofence.h"

#include "core/base/log.h"
#include "core/base/memory.h"

/* A zone is left out of the upload if it would need a margin below this. */
enum { MOST_RELAXED_MARGIN_M = -5 };

/* Relaxed zones are uploaded again in full once the vehicle is this far beyond the usual margin. */
enum { WELL_CLEAR_M = 1 };

/* A landing from nearer than this is straight down, and needs no route. */
static const double OVER_THE_TARGET_M = 2;

void geofence_init(struct geofence *geofence, const struct vehicle_config *config,
                   struct autopilot *autopilot)
{
    *geofence = (struct geofence){ .config = config, .autopilot = autopilot };
}

void geofence_release(struct geofence *geofence)
{
    router_free(geofence->router);
}

/* A landed vehicle may be carried to another pad, so this is repeated. */
void geofence_describe_site(const struct geofence *geofence)
{
    struct geo_point home = geofence->autopilot->home;

    autopilot_set_site(geofence->autopilot, geofence->router != NULL,
                       geo_is_fix(home) ? ceil(zones_reach_m(&geofence->zones, home)) : INFINITY);
}

/* A vehicle in flight refuses zones that leave no route home, or that its autopilot lacks the
 * memory for, because the autopilot would hover until it fell. The link then counts as lost, so the
 * vehicle holds and returns under the old zones. */
static bool adopt(struct geofence *geofence, const struct zones *zones, uint32_t hash)
{
    const struct flight_state *state = &geofence->autopilot->state;
    struct geo_point home = geofence->autopilot->home;
    double cruise_m = config_cruise_height_m(geofence->config);

    if (state->armed && !(geo_is_fix(home) && geo_is_fix(state->place))) {
        return false; /* the ground will send the zones again */
    }
    if (!autopilot_offer_zones(geofence->autopilot, zones, cruise_m) && state->armed) {
        log_warning("the new fence must wait until the autopilot reports the memory for it");
        return false;
    }
    struct router *router = router_new(zones, cruise_m);
    if (state->armed && isinf(router_measure(router, state->place, home).length_m)) {
        log_warning("the new fence is refused, because it leaves no route home");
        router_free(router);
        return false;
    }
    log_info("the site has %zu fences and keep-out areas", zones->count);
    router_free(geofence->router);
    geofence->router = router;
    geofence->zones = *zones;
    geofence->hash = hash;
    geofence->revision++;
    geofence->needs_upload = true;
    geofence_describe_site(geofence);
    return true;
}

void geofence_note_new_heights(struct geofence *geofence)
{
    if (geofence->hash) {
        const struct zones zones = geofence->zones;
        adopt(geofence, &zones, geofence->hash);
    }
}

bool geofence_hear_beacon(struct geofence *geofence, const struct mesh_beacon *beacon)
{
    geofence->announced_hash = beacon->zones_hash;
    return !beacon->zones_hash && geofence->hash && adopt(geofence, &(struct zones){ 0 }, 0);
}

bool geofence_hear_part(struct geofence *geofence, const struct mesh_zones_part *part)
{
    struct zones zones;

    geofence->announced_hash = part->zones_hash;
    return part->zones_hash != geofence->hash &&
           zone_transfer_add(&geofence->incoming, part, &zones) &&
           adopt(geofence, &zones, part->zones_hash);
}

/* From the wrong side of an edge the autopilot finds no route at all, and would hover until it
 * fell. So the edge is moved until the vehicle is on the right side. If the vehicle is deep in
 * forbidden space, the zone is left out. */
static void add_to_upload(struct geofence *geofence, const struct zone *zone)
{
    const struct flight_state *state = &geofence->autopilot->state;
    const struct dialect *dialect = geofence->autopilot->dialect;
    struct error err;

    for (int relaxed_m = 0; dialect->fence_margin_m - relaxed_m >= MOST_RELAXED_MARGIN_M;
         relaxed_m++) {
        const struct zones wider =
            zone_widened(&geofence->zones, zone, dialect->fence_margin_m - relaxed_m);
        if (!state->armed ||
            zones_edge_distance_m(&wider, state->place, 0) >= dialect->fence_least_room_m) {
            zones_add(&geofence->uploaded, wider.list[0], wider.places, &err);
            return;
        }
        geofence->is_upload_relaxed = true;
    }
}

static void upload(struct geofence *geofence)
{
    geofence->uploaded = (struct zones){ 0 };
    geofence->needs_upload = geofence->is_upload_relaxed = false;
    FOR_EACH_ZONE (zone, &geofence->zones) {
        if (zone_reaches(zone, config_cruise_height_m(geofence->config))) {
            add_to_upload(geofence, zone);
        }
    }
    autopilot_upload_fence(geofence->autopilot, &geofence->uploaded);
}

static bool is_upload_due(const struct geofence *geofence, enum control control)
{
    const struct flight_state *state = &geofence->autopilot->state;

    /* New zones make this program brake. The upload waits, so that no new edge is crossed while the
     * vehicle is still braking. */
    if (geofence->needs_upload) {
        return control != CONTROL_OURS || autopilot_has_stopped(geofence->autopilot);
    }
    if (state->armed && zones_edge_distance_m(&geofence->uploaded, state->place, 0) < 0) {
        return true;
    }
    return geofence->is_upload_relaxed &&
           zones_edge_distance_m(&geofence->zones, state->place,
                                 config_cruise_height_m(geofence->config)) >
               geofence->autopilot->dialect->fence_margin_m + WELL_CLEAR_M;
}

/* Nothing is uploaded while a pilot flies, because a breach would take the aircraft from them. */
void geofence_tend(struct geofence *geofence, enum control control)
{
    geofence_describe_site(geofence);
    /* The ground may have withdrawn zones that were refused in flight. */
    if (geofence_is_current(geofence)) {
        autopilot_offer_zones(geofence->autopilot, &geofence->zones,
                              config_cruise_height_m(geofence->config));
    }
    if (autopilot_is_ready(geofence->autopilot) && control != CONTROL_PILOT &&
        is_upload_due(geofence, control)) {
        upload(geofence);
    }
}

bool geofence_is_current(const struct geofence *geofence)
{
    return geofence->hash == geofence->announced_hash;
}

bool geofence_is_enforced(const struct geofence *geofence)
{
    const struct autopilot *autopilot = geofence->autopilot;

    return geofence->hash && !geofence->needs_upload && !autopilot->fence_upload.is_pending &&
           (!geofence->router || parameters_enforce_fence(&autopilot->parameters));
}

static bool add_leg(struct router *router, struct geo_point from, const struct mesh_waypoint *to,
                    struct route *route, struct error *err)
{
    struct route_size path = router_measure(router, from, to->point);
    struct geo_point turns[COUNT_OF(route->waypoints)];

    if (isinf(path.length_m) || route->length + path.turn_count >= COUNT_OF(route->waypoints)) {
        return FAIL(err, ERROR_INVALID, "no_way",
                    "the fence or a keep-out area blocks every route");
    }
    router_list_turns(router, from, to->point, turns);
    for (size_t i = 0; i < path.turn_count; i++) {
        route->waypoints[route->length++] = (struct mesh_waypoint){ turns[i], to->height_m };
    }
    route->waypoints[route->length++] = *to;
    return true;
}

bool geofence_plan_route(const struct geofence *geofence, const struct mesh_order *order,
                         struct route *route, struct error *err)
{
    struct geo_point from = geofence->autopilot->state.place;

    route->length = 0;
    for (size_t i = 0; i < order->route_length; from = order->route[i++].point) {
        bool is_straight_down = order->kind == ORDER_LAND &&
                                geo_distance_m(from, order->route[i].point) < OVER_THE_TARGET_M;
        struct router *router = is_straight_down ? NULL : geofence->router;
        if (!add_leg(router, from, &order->route[i], route, err)) {
            return false;
        }
    }
    return true;
}
