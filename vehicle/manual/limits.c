#include "vehicle/manual/limits.h"

#include "core/base/memory.h"
#include "core/flight/heights.h"

static const double FASTEST_M_S = 10;
static const double CLIMB_M_S = 2.5;
static const double DESCENT_M_S = 1.5;

/* The autopilot takes 23 m to stop from 10 m/s. These two figures allow 45 m, to cover the
 * autopilot's delay and this program's. */
static const double BRAKING_M_S2 = 2;
static const double DELAY_S = 2;

static const double BESIDE_M = 12;
static const double OVER_OR_UNDER_M = 8;
static const double PADS_APART_M = 15;
static const double AT_ITS_HEIGHT_M = 2;
static const double SAMPLE_STEP_M = 2;

static const char BY_A_VEHICLE[] = "another vehicle";
static const char BY_THE_FENCE[] = "the fence or a keep-out area";

/* A floor or a ceiling. */
struct bound {
    double height_m;
    const char *cause;
};

/* Offsets in this file are from the vehicle's position. */
static const struct geo_offset HERE = { 0 };

static struct geo_offset offset_of(const struct surroundings *around, struct geo_point place)
{
    return geo_between(around->here.point, place);
}

static struct geo_offset scaled(struct geo_offset offset, double factor)
{
    return (struct geo_offset){ offset.north_m * factor, offset.east_m * factor };
}

static struct geo_offset stopping_path(struct geo_offset velocity_m_s, double delay_s)
{
    return scaled(velocity_m_s,
                  delay_s + plane_distance_m(HERE, velocity_m_s) / (2 * BRAKING_M_S2));
}

/* A vehicle that is already too near may still move, as long as it comes no nearer. */
static bool keeps_clear(double then_m, double now_m, double wanted_m)
{
    return then_m >= fmin(wanted_m, now_m - 0.01);
}

static bool is_flying(const struct neighbour *other)
{
    return other->intent.state != INTENT_NONE;
}

static double top_of(const struct neighbour *other)
{
    return fmax(fmax(other->intent.return_height_m, other->intent.target_height_m),
                other->position.height_m);
}

/* The distance to the area that a vehicle of a lower layer may fly over, on its leg or on its way
 * home. The area is the triangle of its position, its target and its pad. If the site has zones,
 * the vehicle may detour anywhere. */
static double distance_to_flight_area_m(const struct surroundings *around,
                                        const struct neighbour *other, struct geo_offset spot)
{
    const struct geo_point corners[] = { other->position.point, other->intent.target,
                                         other->intent.pad };

    return around->geofence->zones.count
               ? 0
               : geo_distance_to_triangle_m(geo_moved(around->here.point, spot), corners);
}

static double distance_to_route_home_m(const struct surroundings *around, struct geo_offset from,
                                       struct geo_offset column)
{
    struct router *router = around->geofence->router;
    struct geo_point start = geo_moved(around->here.point, from);
    struct geo_point home = around->autopilot->home;
    struct geo_point turns[AUTOPILOT_MAX_ITEMS];
    size_t count = router_measure(router, start, home).turn_count;
    double least_m = INFINITY;

    if (count >= COUNT_OF(turns)) {
        return 0;
    }
    router_list_turns(router, start, home, turns);
    turns[count] = home;
    for (size_t i = 0; i <= count; from = offset_of(around, turns[i++])) {
        least_m =
            fmin(least_m, plane_distance_to_segment_m(column, from, offset_of(around, turns[i])));
    }
    return least_m;
}

/* A column is where another vehicle climbs or descends. The route home from the spot must avoid the
 * column too, because nobody will clear that route when a failsafe needs it. */
static bool keeps_clear_of_column(const struct surroundings *around, struct geo_point place,
                                  struct geo_offset spot)
{
    struct geo_offset column = offset_of(around, place);

    return keeps_clear(plane_distance_m(column, spot), plane_distance_m(column, HERE), BESIDE_M) &&
           keeps_clear(distance_to_route_home_m(around, spot, column),
                       distance_to_route_home_m(around, HERE, column), BESIDE_M);
}

/* In layers, a vehicle with a lower id flies lower, so this vehicle keeps above it or away from it.
 * A vehicle with a higher id flies higher, and matters only where it comes down through this layer.
 */
static bool is_clear_of(const struct surroundings *around, const struct neighbour *other,
                        struct geo_offset spot)
{
    const struct mesh_intent *intent = &other->intent;
    double height_m = around->here.height_m;
    double below_layer_m = intent->return_height_m - AT_ITS_HEIGHT_M;

    if (!is_flying(other)) {
        struct geo_offset parked = offset_of(around, other->position.point);
        return height_m >= other->position.height_m + OVER_OR_UNDER_M - 0.5 ||
               keeps_clear(plane_distance_m(parked, spot), plane_distance_m(parked, HERE),
                           BESIDE_M);
    }
    if (other->traffic.is_present) {
        return true; /* heights are shared, so claims keep the flying vehicles apart */
    }
    if (other->id < around->config->id) {
        double now_m = distance_to_flight_area_m(around, other, HERE);
        return height_m >= top_of(other) + OVER_OR_UNDER_M - 0.5 ||
               (now_m > 0 &&
                keeps_clear(distance_to_flight_area_m(around, other, spot), now_m, BESIDE_M));
    }
    return keeps_clear_of_column(around, intent->pad, spot) &&
           (intent->target_height_m > below_layer_m ||
            keeps_clear_of_column(around, intent->target, spot)) &&
           (other->position.height_m > below_layer_m ||
            keeps_clear_of_column(around, other->position.point, spot));
}

/* The autopilot enforces the zones of the cruise height, however high the vehicle climbs. */
static double room_m(const struct surroundings *around, struct geo_offset spot, double height_m)
{
    return zones_room_m(&around->geofence->zones, geo_moved(around->here.point, spot),
                        fmin(height_m, config_cruise_height_m(around->config)));
}

static const char *find_obstacle_at(const struct surroundings *around, struct geo_offset spot)
{
    double height_m = around->here.height_m;

    if (!keeps_clear(room_m(around, spot, height_m), room_m(around, HERE, height_m),
                     ZONE_MARGIN_M + 2)) {
        return BY_THE_FENCE;
    }
    FOR_EACH_NEIGHBOUR (other, around->neighbours) {
        if (!is_clear_of(around, other, spot)) {
            return BY_A_VEHICLE;
        }
    }
    return NULL;
}

static const char *find_obstacle_between(const struct surroundings *around, struct geo_offset from,
                                         struct geo_offset to)
{
    int steps = (int)ceil(plane_distance_m(from, to) / SAMPLE_STEP_M);
    const char *obstacle = NULL;

    for (int step = 1; !obstacle && step <= steps; step++) {
        struct geo_offset part = scaled(plane_between(from, to), (double)step / steps);
        obstacle = find_obstacle_at(
            around, (struct geo_offset){ from.north_m + part.north_m, from.east_m + part.east_m });
    }
    return obstacle;
}

/* A change of course follows a curve. The curve lies between the straight path, and a path that
 * first carries on until the present speed is lost. Both paths are checked. */
static const char *find_obstacle(const struct surroundings *around, struct geo_offset velocity_m_s)
{
    const struct flight_state *state = &around->autopilot->state;
    struct geo_offset carried =
        stopping_path((struct geo_offset){ state->north_m_s, state->east_m_s }, 0.5);
    struct geo_offset stop = stopping_path(velocity_m_s, DELAY_S);
    const char *obstacle = find_obstacle_between(around, HERE, stop);

    return obstacle || plane_distance_m(HERE, carried) < 1
               ? obstacle
               : find_obstacle_between(around, carried, stop);
}

static struct geo_offset limit_level(const struct surroundings *around, struct geo_offset demanded,
                                     const char **limit)
{
    static const double shares[] = { 1, 0.75, 0.5, 0.3, 0.15 };
    double speed_m_s = plane_distance_m(HERE, demanded);
    const char *obstacle = "the ground: climb first";

    if (speed_m_s == 0) {
        return HERE;
    }
    for (size_t i = 0;
         i < COUNT_OF(shares) && around->autopilot->state.height_m > LIMITS_LOWEST_M - 1; i++) {
        struct geo_offset velocity_m_s =
            scaled(demanded, shares[i] * fmin(1, FASTEST_M_S / speed_m_s));
        if (!(obstacle = find_obstacle(around, velocity_m_s))) {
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

/* Whether the vehicle is over the place now, or will be before it can stop. */
static bool is_over(const struct surroundings *around, struct geo_point place, double reach_m)
{
    const struct flight_state *state = &around->autopilot->state;

    return plane_distance_to_segment_m(
               offset_of(around, place), HERE,
               stopping_path((struct geo_offset){ state->north_m_s, state->east_m_s }, DELAY_S)) <
           reach_m;
}

static bool is_over_flight_area(const struct surroundings *around, const struct neighbour *other)
{
    return fmin(distance_to_flight_area_m(around, other, HERE),
                distance_to_flight_area_m(around, other, offset_of(around, around->reach))) <
           BESIDE_M - 1;
}

/* Tightens the floor and the ceiling for one neighbour. */
static void bound_by(const struct surroundings *around, const struct neighbour *other,
                     struct bound *floor, struct bound *ceiling)
{
    if (!is_flying(other) && is_over(around, other->position.point, BESIDE_M - 1)) {
        raise_to(floor, other->position.height_m + OVER_OR_UNDER_M, BY_A_VEHICLE);
    }
    if (geo_distance_m(around->here.point,
                       other->traffic.is_present ? other->traffic.pad : other->intent.pad) <
        PADS_APART_M - 1) {
        raise_to(floor, around->config->pad_height_m + LIMITS_LOWEST_M, "another vehicle's pad");
    }
    if (other->traffic.is_present) {
        return;
    }
    if (is_flying(other) && other->id > around->config->id) {
        lower_to(ceiling, config_cruise_height_m(around->config), BY_A_VEHICLE);
    } else if (is_flying(other) && is_over_flight_area(around, other)) {
        bool descends_here = is_over(around, other->intent.target, BESIDE_M);
        if (around->here.height_m > top_of(other)) {
            raise_to(floor, top_of(other) + OVER_OR_UNDER_M, BY_A_VEHICLE);
        } else {
            lower_to(
                ceiling,
                (descends_here ? other->intent.target_height_m : other->intent.return_height_m) -
                    OVER_OR_UNDER_M,
                BY_A_VEHICLE);
        }
    }
}

static double limit_climb(const struct surroundings *around, double demanded_m_s,
                          const char **limit)
{
    double height_m = around->here.height_m;
    bool is_landing = around->is_landing;
    struct bound floor = { is_landing ? -INFINITY : around->config->pad_height_m + LIMITS_LOWEST_M,
                           "the ground" };
    struct bound ceiling = { heights_top_m(&around->config->limits) - 1, "the ceiling" };

    if (room_m(around, HERE, is_landing ? 0 : height_m - 2 * ZONE_MARGIN_M) < ZONE_MARGIN_M) {
        raise_to(&floor, height_m, BY_THE_FENCE);
    }
    FOR_EACH_NEIGHBOUR (other, around->neighbours) {
        bound_by(around, other, &floor, &ceiling);
    }
    const struct bound *bound = demanded_m_s > 0 ? &ceiling : &floor;
    double open_m_s = fmax(0, copysign(1, demanded_m_s) * (bound->height_m - height_m) / DELAY_S);
    double speed_m_s = fmin(fabs(demanded_m_s), demanded_m_s > 0 ? CLIMB_M_S : DESCENT_M_S);

    if (demanded_m_s != 0 && open_m_s < speed_m_s / 4) {
        *limit = bound->cause;
    }
    return demanded_m_s != 0 ? copysign(fmin(speed_m_s, open_m_s), demanded_m_s) : 0;
}

struct velocity limits_apply(const struct surroundings *around, struct velocity demanded,
                             const char **limit)
{
    struct geo_offset level_m_s = limit_level(around, demanded.level_m_s, limit);

    return (struct velocity){ level_m_s, limit_climb(around, demanded.up_m_s, limit) };
}

struct geo_point limits_reach(const struct flight_state *state, struct velocity velocity)
{
    const struct geo_offset now_m_s = { state->north_m_s, state->east_m_s };
    bool is_slowing = plane_distance_m(HERE, now_m_s) > plane_distance_m(HERE, velocity.level_m_s);

    return geo_moved(state->place, is_slowing ? stopping_path(now_m_s, 1)
                                              : stopping_path(velocity.level_m_s, DELAY_S + 2));
}
