#include "vehicle/traffic/shared_heights.h"

#include "core/base/memory.h"
#include "vehicle/traffic/last_resort.h"
#include "vehicle/traffic/path_legs.h"

struct shared_heights {
    struct separation separation; /* first, so that a pointer to it also points to the whole */
    const struct vehicle_config *config;
    struct vehicle_clock *clock;
    const struct autopilot *autopilot;
    struct neighbours *neighbours;
    const struct ground_contact *ground;

    struct acknowledgements acks;
    struct steering steering;
    struct last_resort last_resort;
};

static struct shared_heights *shared_heights_of(struct separation *separation)
{
    return (struct shared_heights *)separation;
}

static const struct shared_heights *const_shared_heights_of(const struct separation *separation)
{
    return (const struct shared_heights *)separation;
}

/* A silent neighbour is never forgotten. obstacles.h decides how much airspace it keeps. */
static void remember_neighbour(struct neighbours *neighbours, struct mesh_status status)
{
    /* Just after a restart in the air, a vehicle does not know where its pad is. */
    if (!geo_is_fix(status.traffic.pad)) {
        status.traffic.pad = status.landed ? status.position.point
                                           : neighbours->by_id[status.vehicle_id].traffic.pad;
    }
    neighbours_hear(neighbours, &status, status.traffic.pad, NEIGHBOURS_FOREVER_MS);
}

static bool hear_status(struct separation *separation, const struct mesh_status *status,
                        int64_t stamp_ms)
{
    struct shared_heights *shared = shared_heights_of(separation);

    /* A status with no traffic part is from a vehicle that is set up for layers. */
    if (!status->traffic.is_present) {
        return false;
    }
    /* If the ground has other settings, a parked vehicle lets its clock lapse and falls silent. A
     * flying vehicle must keep transmitting its claim, so it takes the time from its neighbours. */
    if (!shared->ground->has_other_settings || shared->autopilot->state.armed) {
        vehicle_clock_hear_peer(shared->clock, stamp_ms, status->has_ground_time,
                                status->vehicle_id < shared->config->id);
    }
    /* A neighbour that does not know where it is counts as silent. */
    if (!mesh_status_is_located(status)) {
        /* One that is landing adrift, or is down, claims nothing. No claim need wait for it. */
        if (status->traffic.state == TRAFFIC_PARKED ||
            (status->is_overridden && status->descent.cause != DESCENT_NONE)) {
            acknowledgements_hear_status(&shared->acks, status);
        }
        return false;
    }
    remember_neighbour(shared->neighbours, *status);
    acknowledgements_hear_status(&shared->acks, status);
    return true;
}

static void note_heard_by_ground(struct separation *separation)
{
    acknowledgements_hear_ground(&shared_heights_of(separation)->acks);
}

static void note_new_zones(struct separation *separation)
{
    steering_note_new_zones(&shared_heights_of(separation)->steering);
}

/* A vehicle that is deaf, or whose cable is cut, is still heard. It says that it gives way to
 * nobody as soon as it can, because the others must know which failure came first. */
static bool is_cut_off(const struct shared_heights *shared)
{
    enum { TWO_HEARTBEATS_MS = 2500 };
    const struct autopilot_link *link = &shared->autopilot->link;

    return acknowledgements_missing_ms(&shared->acks, false) >= ACKNOWLEDGEMENTS_TIMEOUT_MS ||
           link->now_ms - link->last_heartbeat_ms >= TWO_HEARTBEATS_MS;
}

static void describe(const struct separation *separation, const struct activity *activity,
                     struct mesh_status *status)
{
    const struct shared_heights *shared = const_shared_heights_of(separation);

    (void)activity; /* the claim says all that the neighbours need */
    status->has_ground_time = vehicle_clock_has_ground_time(shared->clock);
    status->traffic = steering_describe(&shared->steering);
    if (shared->autopilot->state.armed && is_cut_off(shared)) {
        status->traffic.state = TRAFFIC_UNCONTROLLED;
    }
    acknowledgements_describe(&shared->acks, status);
}

/* The neighbours steer by the statuses, so no status makes room for a result unless the ground is
 * there to receive that result. */
static bool may_send_results(const struct separation *separation)
{
    return vehicle_clock_has_ground_time(const_shared_heights_of(separation)->clock);
}

static void set_goal(struct separation *separation, struct goal goal)
{
    steering_set_goal(&shared_heights_of(separation)->steering, goal);
}

static struct goal_progress progress(const struct separation *separation)
{
    return steering_progress(&const_shared_heights_of(separation)->steering);
}

static void follow_path(struct separation *separation, struct guided_path *path,
                        struct autopilot *autopilot)
{
    (void)autopilot;
    path_legs_follow(&shared_heights_of(separation)->steering, path);
}

static enum steering_outcome steer(struct separation *separation, struct steering_turn turn)
{
    struct shared_heights *shared = shared_heights_of(separation);
    const struct autopilot *autopilot = shared->autopilot;
    enum steering_outcome outcome = steering_step(&shared->steering, turn);

    last_resort_review(&shared->last_resort, &shared->steering.claims, turn.control);
    neighbours_note_own_route(shared->neighbours,
                              geo_distance_m(shared->last_resort.claim.head, autopilot->home));
    return outcome;
}

static bool may_launch(const struct separation *separation)
{
    return progress(separation).is_clear;
}

static void take_off(struct separation *separation)
{
    steering_take_off(&shared_heights_of(separation)->steering);
}

static struct velocity limit_manual(struct separation *separation, struct velocity velocity,
                                    const char **limit)
{
    return steering_limit_manual(&shared_heights_of(separation)->steering, velocity, limit);
}

/* Claims keep the flying vehicles apart, so these two add no limit to that of limit_manual. */
static bool allow_any_spot(const struct surroundings *around, const struct neighbour *other,
                           struct geo_offset spot)
{
    (void)around;
    (void)other;
    (void)spot;
    return true;
}

static void allow_any_height(const struct surroundings *around, const struct neighbour *other,
                             struct height_bound *floor, struct height_bound *ceiling)
{
    (void)around;
    (void)other;
    (void)floor;
    (void)ceiling;
}

static bool can_steer_home(const struct separation *separation)
{
    const struct autopilot *autopilot = const_shared_heights_of(separation)->autopilot;

    return autopilot->state.armed && geo_is_fix(autopilot->home);
}

static enum fleet_contact fleet_contact(const struct separation *separation, bool is_only_vehicle)
{
    const struct shared_heights *shared = const_shared_heights_of(separation);
    const struct acknowledgements *acks = &shared->acks;

    if (last_resort_is_due(&shared->last_resort, is_only_vehicle)) {
        return FLEET_CONTACT_LOST;
    }
    return acknowledgements_are_steady(acks, is_only_vehicle) ? FLEET_CONTACT_GOOD
                                                              : FLEET_CONTACT_DOUBTFUL;
}

static bool must_stop_waiting(const struct separation *separation)
{
    const struct shared_heights *shared = const_shared_heights_of(separation);

    return steering_is_stuck(&shared->steering) &&
           last_resort_needs_all_charge(&shared->last_resort);
}

static bool would_land_in_place(const struct separation *separation)
{
    return const_shared_heights_of(separation)->last_resort.must_land;
}

static void fly_last_resort(struct separation *separation, struct autopilot *autopilot)
{
    (void)autopilot;
    last_resort_fly(&shared_heights_of(separation)->last_resort);
}

static const struct separation SHARED_HEIGHTS = {
    .is_shared = true,
    .allows_swarm = true,
    .giving_way_s = 300,
    .mission_refusal = "where heights are shared, use traffic.steer instead of a mission",
    .hear_status = hear_status,
    .note_heard_by_ground = note_heard_by_ground,
    .note_new_zones = note_new_zones,
    .describe = describe,
    .may_send_results = may_send_results,
    .set_goal = set_goal,
    .progress = progress,
    .follow_path = follow_path,
    .steer = steer,
    .may_launch = may_launch,
    .take_off = take_off,
    .limit_manual = limit_manual,
    .is_manual_spot_clear = allow_any_spot,
    .bound_manual_height = allow_any_height,
    .can_steer_home = can_steer_home,
    .fleet_contact = fleet_contact,
    .must_stop_waiting = must_stop_waiting,
    .would_land_in_place = would_land_in_place,
    .fly_last_resort = fly_last_resort,
};

struct separation *
shared_heights_new_on_board(const struct vehicle_config *config, struct vehicle_clock *clock,
                            struct autopilot *autopilot, struct neighbours *neighbours,
                            const struct geofence *geofence, const struct ground_contact *ground)
{
    struct shared_heights *shared = memory_new(1, sizeof *shared);

    *shared = (struct shared_heights){ SHARED_HEIGHTS, config,     clock,
                                       autopilot,      neighbours, .ground = ground };
    acknowledgements_init(&shared->acks, config, clock, neighbours);
    steering_init(&shared->steering, config, clock, autopilot, neighbours, geofence, &shared->acks);
    last_resort_init(&shared->last_resort, autopilot, geofence, neighbours, &shared->acks);
    return &shared->separation;
}
