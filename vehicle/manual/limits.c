#include "vehicle/manual/limits.h"

#include "core/base/memory.h"
#include "core/flight/heights.h"

static const double FASTEST_M_S = 10;
static const double CLIMB_M_S = 2.5;
static const double DESCENT_M_S = 1.5;

/* The autopilot takes 23 m to stop from 10 m/s. These give 45, for its lag and ours. */
static const double BRAKING_M_S2 = 2;
static const double LAG_S = 2;

static const double BESIDE_M = 12;
static const double OVER_OR_UNDER_M = 8;
static const double PADS_APART_M = 15;
static const double AT_ITS_HEIGHT_M = 2;
static const double SAMPLE_STEP_M = 2;

static const char BY_ANOTHER[] = "another vehicle";
static const char BY_THE_FENCE[] = "the fence or a keep-out area";

/* Offsets are from where we are. */
struct outlook {
    const struct vehicle *vehicle;
    struct mesh_position here;
};

struct bound {
    double height_m;
    const char *cause;
};

static const struct geo_offset HERE = { 0 };

static struct geo_offset offset_of(const struct outlook *outlook, struct geo_point place)
{
    return geo_between(outlook->here.point, place);
}

static struct geo_offset scaled(struct geo_offset offset, double factor)
{
    return (struct geo_offset){ offset.north_m * factor, offset.east_m * factor };
}

static struct geo_offset stopping_way(struct geo_offset velocity_m_s, double lag_s)
{
    return scaled(velocity_m_s, lag_s + plane_distance_m(HERE, velocity_m_s) / (2 * BRAKING_M_S2));
}

/* From too near, any way that leads no nearer is open. */
static bool keeps_off(double then_m, double now_m, double wanted_m)
{
    return then_m >= fmin(wanted_m, now_m - 0.01);
}

static bool is_out(const struct neighbour *other)
{
    return other->intent.state != INTENT_NONE;
}

static double top_of(const struct neighbour *other)
{
    return fmax(fmax(other->intent.return_height_m, other->intent.target_height_m),
                other->position.height_m);
}

/* To all that a lower vehicle may fly over: its leg, and its ways home. Round zones, that is
 * anywhere. */
static double distance_to_sweep_m(const struct outlook *outlook, const struct neighbour *other,
                                  struct geo_offset spot)
{
    const struct geo_point corners[] = { other->position.point, other->intent.target,
                                         other->intent.pad };

    return outlook->vehicle->fence.zones.count
               ? 0
               : geo_distance_to_triangle_m(geo_moved(outlook->here.point, spot), corners);
}

static double distance_to_way_home_m(const struct outlook *outlook, struct geo_offset from,
                                     struct geo_offset column)
{
    struct router *router = outlook->vehicle->fence.router;
    struct geo_point start = geo_moved(outlook->here.point, from);
    struct geo_point home = outlook->vehicle->autopilot.home;
    struct geo_point turns[AUTOPILOT_MAX_ITEMS];
    size_t count = router_measure(router, start, home).turn_count;
    double least_m = INFINITY;

    if (count >= COUNT_OF(turns)) {
        return 0;
    }
    router_list_turns(router, start, home, turns);
    turns[count] = home;
    for (size_t i = 0; i <= count; from = offset_of(outlook, turns[i++])) {
        least_m =
            fmin(least_m, plane_distance_to_segment_m(column, from, offset_of(outlook, turns[i])));
    }
    return least_m;
}

/* The way home must be clear too, since nothing clears it when it is needed. */
static bool keeps_off_column(const struct outlook *outlook, struct geo_point place,
                             struct geo_offset spot)
{
    struct geo_offset column = offset_of(outlook, place);

    return keeps_off(plane_distance_m(column, spot), plane_distance_m(column, HERE), BESIDE_M) &&
           keeps_off(distance_to_way_home_m(outlook, spot, column),
                     distance_to_way_home_m(outlook, HERE, column), BESIDE_M);
}

static bool is_clear_of(const struct outlook *outlook, const struct neighbour *other,
                        struct geo_offset spot)
{
    const struct mesh_intent *intent = &other->intent;
    double height_m = outlook->here.height_m;
    double lowered_m = intent->return_height_m - AT_ITS_HEIGHT_M;

    if (!is_out(other)) {
        struct geo_offset parked = offset_of(outlook, other->position.point);
        return height_m >= other->position.height_m + OVER_OR_UNDER_M - 0.5 ||
               keeps_off(plane_distance_m(parked, spot), plane_distance_m(parked, HERE), BESIDE_M);
    }
    if (other->traffic.is_present) {
        return true; /* claims keep it off those that are out */
    }
    if (other->id < outlook->vehicle->config.id) {
        double now_m = distance_to_sweep_m(outlook, other, HERE);
        return height_m >= top_of(other) + OVER_OR_UNDER_M - 0.5 ||
               (now_m > 0 && keeps_off(distance_to_sweep_m(outlook, other, spot), now_m, BESIDE_M));
    }
    return keeps_off_column(outlook, intent->pad, spot) &&
           (intent->target_height_m > lowered_m ||
            keeps_off_column(outlook, intent->target, spot)) &&
           (other->position.height_m > lowered_m ||
            keeps_off_column(outlook, other->position.point, spot));
}

/* The autopilot holds the zones of our own height, however high we go. */
static double room_m(const struct outlook *outlook, struct geo_offset spot, double height_m)
{
    return zones_room_m(&outlook->vehicle->fence.zones, geo_moved(outlook->here.point, spot),
                        fmin(height_m, vehicle_own_height_m(outlook->vehicle)));
}

static const char *find_obstacle_at(const struct outlook *outlook, struct geo_offset spot)
{
    double height_m = outlook->here.height_m;

    if (!keeps_off(room_m(outlook, spot, height_m), room_m(outlook, HERE, height_m),
                   ZONE_MARGIN_M + 2)) {
        return BY_THE_FENCE;
    }
    FOR_EACH_NEIGHBOUR (other, outlook->vehicle) {
        if (!is_clear_of(outlook, other, spot)) {
            return BY_ANOTHER;
        }
    }
    return NULL;
}

static const char *find_obstacle_between(const struct outlook *outlook, struct geo_offset from,
                                         struct geo_offset to)
{
    int steps = (int)ceil(plane_distance_m(from, to) / SAMPLE_STEP_M);
    const char *obstacle = NULL;

    for (int step = 1; !obstacle && step <= steps; step++) {
        struct geo_offset part = scaled(plane_between(from, to), (double)step / steps);
        obstacle = find_obstacle_at(
            outlook, (struct geo_offset){ from.north_m + part.north_m, from.east_m + part.east_m });
    }
    return obstacle;
}

/* A change of course is a curve, between the straight way and one that first runs its speed out. */
static const char *find_obstacle(const struct outlook *outlook, struct geo_offset velocity_m_s)
{
    const struct flight_state *state = &outlook->vehicle->autopilot.state;
    struct geo_offset carried =
        stopping_way((struct geo_offset){ state->north_m_s, state->east_m_s }, 0.5);
    struct geo_offset stop = stopping_way(velocity_m_s, LAG_S);
    const char *obstacle = find_obstacle_between(outlook, HERE, stop);

    return obstacle || plane_distance_m(HERE, carried) < 1
               ? obstacle
               : find_obstacle_between(outlook, carried, stop);
}

static struct geo_offset limit_level(const struct outlook *outlook, struct geo_offset wished,
                                     const char **limit)
{
    static const double shares[] = { 1, 0.75, 0.5, 0.3, 0.15 };
    double speed_m_s = plane_distance_m(HERE, wished);
    const char *obstacle = "the ground: climb first";

    if (speed_m_s == 0) {
        return HERE;
    }
    for (size_t i = 0;
         i < COUNT_OF(shares) && outlook->vehicle->autopilot.state.height_m > MANUAL_LOWEST_M - 1;
         i++) {
        struct geo_offset velocity_m_s =
            scaled(wished, shares[i] * fmin(1, FASTEST_M_S / speed_m_s));
        if (!(obstacle = find_obstacle(outlook, velocity_m_s))) {
            return velocity_m_s;
        }
    }
    *limit = obstacle;
    return HERE;
}

static void lower_to(struct bound *bound, double height_m, const char *cause)
{
    *bound = height_m < bound->height_m ? (struct bound){ height_m, cause } : *bound;
}

static void raise_to(struct bound *bound, double height_m, const char *cause)
{
    *bound = height_m > bound->height_m ? (struct bound){ height_m, cause } : *bound;
}

/* Now, or before we could stop. */
static bool is_over(const struct outlook *outlook, struct geo_point place, double reach_m)
{
    const struct flight_state *state = &outlook->vehicle->autopilot.state;

    return plane_distance_to_segment_m(
               offset_of(outlook, place), HERE,
               stopping_way((struct geo_offset){ state->north_m_s, state->east_m_s }, LAG_S)) <
           reach_m;
}

static bool is_over_sweep(const struct outlook *outlook, const struct neighbour *other)
{
    return fmin(distance_to_sweep_m(outlook, other, HERE),
                distance_to_sweep_m(outlook, other,
                                    offset_of(outlook, outlook->vehicle->manual.reach))) <
           BESIDE_M - 1;
}

static void bound_by(const struct outlook *outlook, const struct neighbour *other,
                     struct bound *floor, struct bound *ceiling)
{
    const struct vehicle *vehicle = outlook->vehicle;

    if (!is_out(other) && is_over(outlook, other->position.point, BESIDE_M - 1)) {
        raise_to(floor, other->position.height_m + OVER_OR_UNDER_M, BY_ANOTHER);
    }
    if (geo_distance_m(outlook->here.point,
                       other->traffic.is_present ? other->traffic.pad : other->intent.pad) <
        PADS_APART_M - 1) {
        raise_to(floor, vehicle->config.pad_height_m + MANUAL_LOWEST_M, "another vehicle's pad");
    }
    if (other->traffic.is_present) {
        return;
    }
    if (is_out(other) && other->id > vehicle->config.id) {
        lower_to(ceiling, vehicle_own_height_m(vehicle), BY_ANOTHER);
    } else if (is_out(other) && is_over_sweep(outlook, other)) {
        bool dips_here = is_over(outlook, other->intent.target, BESIDE_M);
        if (outlook->here.height_m > top_of(other)) {
            raise_to(floor, top_of(other) + OVER_OR_UNDER_M, BY_ANOTHER);
        } else {
            lower_to(ceiling,
                     (dips_here ? other->intent.target_height_m : other->intent.return_height_m) -
                         OVER_OR_UNDER_M,
                     BY_ANOTHER);
        }
    }
}

static double limit_climb(const struct outlook *outlook, double wished_m_s, const char **limit)
{
    const struct vehicle *vehicle = outlook->vehicle;
    double height_m = outlook->here.height_m;
    bool is_landing = vehicle->manual.manoeuvre == MANOEUVRE_LANDING;
    struct bound floor = { is_landing ? -INFINITY : vehicle->config.pad_height_m + MANUAL_LOWEST_M,
                           "the ground" };
    struct bound ceiling = { heights_top_m(&vehicle->config.limits) - 1, "the ceiling" };

    if (room_m(outlook, HERE, is_landing ? 0 : height_m - 2 * ZONE_MARGIN_M) < ZONE_MARGIN_M) {
        raise_to(&floor, height_m, BY_THE_FENCE);
    }
    FOR_EACH_NEIGHBOUR (other, vehicle) {
        bound_by(outlook, other, &floor, &ceiling);
    }
    const struct bound *bound = wished_m_s > 0 ? &ceiling : &floor;
    double open_m_s = fmax(0, copysign(1, wished_m_s) * (bound->height_m - height_m) / LAG_S);
    double speed_m_s = fmin(fabs(wished_m_s), wished_m_s > 0 ? CLIMB_M_S : DESCENT_M_S);

    if (wished_m_s != 0 && open_m_s < speed_m_s / 4) {
        *limit = bound->cause;
    }
    return wished_m_s != 0 ? copysign(fmin(speed_m_s, open_m_s), wished_m_s) : 0;
}

struct velocity manual_limit(const struct vehicle *vehicle, struct velocity wished,
                             const char **limit)
{
    const struct outlook outlook = { vehicle, vehicle_position(vehicle) };
    struct geo_offset level_m_s = limit_level(&outlook, wished.level_m_s, limit);

    return (struct velocity){ level_m_s, limit_climb(&outlook, wished.up_m_s, limit) };
}

struct geo_point manual_reach(const struct vehicle *vehicle, struct velocity velocity)
{
    const struct flight_state *state = &vehicle->autopilot.state;
    const struct geo_offset now_m_s = { state->north_m_s, state->east_m_s };
    bool is_slowing = plane_distance_m(HERE, now_m_s) > plane_distance_m(HERE, velocity.level_m_s);

    return geo_moved(state->place, is_slowing ? stopping_way(now_m_s, 1)
                                              : stopping_way(velocity.level_m_s, LAG_S + 2));
}
