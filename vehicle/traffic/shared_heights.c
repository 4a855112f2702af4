#include "vehicle/traffic/shared_heights.h"

#include "core/base/memory.h"
#include "vehicle/traffic/steering.h"

/* A vehicle that nobody hears cannot claim a route home. Its autopilot must return, and the other
 * vehicles keep clear of that return. The limit is shorter if nobody has heard this program since
 * it started, because the vehicle may already have been unheard for a while before a restart. */
enum {
    CONTACT_LOST_MS = FLEET_RETURN_AFTER_S * 1000,
    CONTACT_LOST_SINCE_START_MS = CONTACT_LOST_MS / 2
};

struct shared_heights {
    struct separation separation; /* first, so that a pointer to it also points to the whole */
    const struct vehicle_config *config;
    struct vehicle_clock *clock;
    const struct autopilot *autopilot;
    struct neighbours *neighbours;
    const struct ground_contact *ground;

    struct acknowledgements acks;
    struct steering steering;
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

static void describe(const struct separation *separation, const struct activity *activity,
                     struct mesh_status *status)
{
    const struct shared_heights *shared = const_shared_heights_of(separation);

    (void)activity; /* the claim says all that the neighbours need */
    status->has_ground_time = vehicle_clock_has_ground_time(shared->clock);
    status->traffic = steering_describe(&shared->steering);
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

static enum steering_outcome steer(struct separation *separation, struct steering_turn turn)
{
    return steering_step(&shared_heights_of(separation)->steering, turn);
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
    const struct acknowledgements *acks = &const_shared_heights_of(separation)->acks;
    int64_t limit_ms = acks->unbroken_since_ms ? CONTACT_LOST_MS : CONTACT_LOST_SINCE_START_MS;

    if (acknowledgements_missing_ms(acks, is_only_vehicle) >= limit_ms) {
        return FLEET_CONTACT_LOST;
    }
    return acknowledgements_are_steady(acks, is_only_vehicle) ? FLEET_CONTACT_GOOD
                                                              : FLEET_CONTACT_DOUBTFUL;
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
    .steer = steer,
    .may_launch = may_launch,
    .take_off = take_off,
    .limit_manual = limit_manual,
    .is_manual_spot_clear = allow_any_spot,
    .bound_manual_height = allow_any_height,
    .can_steer_home = can_steer_home,
    .fleet_contact = fleet_contact,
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
    return &shared->separation;
}
