#include "vehicle/manual/limits.h"

#include "core/base/memory.h"
#include "core/flight/heights.h"
#include "vehicle/manual/terrain_limits.h"

static const double FASTEST_M_S = 10;
static const double CLIMB_M_S = 2.5;
static const double DESCENT_M_S = 1.5;

static const double SAMPLE_STEP_M = 2;

static const char BY_THE_FENCE[] = "the fence or a keep-out area";

static struct geo_offset scaled(struct geo_offset offset, double factor)
{
    return (struct geo_offset){ offset.north_m * factor, offset.east_m * factor };
}

static bool is_clear_of(const struct separation *separation, const struct surroundings *around,
                        const struct neighbour *other, struct geo_offset spot)
{
    if (other->is_flying) {
        return separation->is_manual_spot_clear(around, other, spot);
    }
    struct geo_offset parked = surroundings_offset_of(around, other->position.point);
    return around->here.height_m >= other->position.height_m +
                                        surroundings_over_or_under_m(around) -
                                        MARGIN_HEIGHT_HOLDING_M ||
           surroundings_keeps_clear(plane_distance_m(parked, spot),
                                    plane_distance_m(parked, MANUAL_HERE), MANUAL_BESIDE_M);
}

/* The autopilot enforces the zones of the cruise height, however high the vehicle climbs. */
static double room_m(const struct surroundings *around, struct geo_offset spot, double height_m)
{
    return zones_edge_distance_m(around->zones, geo_moved(around->here.point, spot),
                                 fmin(height_m, config_cruise_height_m(around->config)));
}

static const char *find_obstacle_at(const struct separation *separation,
                                    const struct surroundings *around, struct geo_offset spot)
{
    double height_m = around->here.height_m;

    if (!surroundings_keeps_clear(room_m(around, spot, height_m),
                                  room_m(around, MANUAL_HERE, height_m), MARGIN_ZONE_TURN_M)) {
        return BY_THE_FENCE;
    }
    FOR_EACH_NEIGHBOUR (other, around->neighbours) {
        if (!is_clear_of(separation, around, other, spot)) {
            return MANUAL_BY_A_VEHICLE;
        }
    }
    return NULL;
}

static const char *find_obstacle_between(const struct separation *separation,
                                         const struct surroundings *around, struct geo_offset from,
                                         struct geo_offset to)
{
    int steps = (int)ceil(plane_distance_m(from, to) / SAMPLE_STEP_M);
    const char *obstacle = NULL;

    for (int step = 1; !obstacle && step <= steps; step++) {
        struct geo_offset part = scaled(plane_between(from, to), (double)step / steps);
        obstacle = find_obstacle_at(
            separation, around,
            (struct geo_offset){ from.north_m + part.north_m, from.east_m + part.east_m });
    }
    return obstacle;
}

/* A change of course follows a curve. The curve lies between the straight path, and a path that
 * first carries on until the present speed is lost. Both paths are checked. */
static const char *find_obstacle(const struct separation *separation,
                                 const struct surroundings *around, struct geo_offset velocity_m_s)
{
    const struct flight_state *state = &around->autopilot->state;
    struct geo_offset carried = surroundings_stopping_path(
        around->autopilot, (struct geo_offset){ state->north_m_s, state->east_m_s }, 0.5);
    struct geo_offset stop =
        surroundings_stopping_path(around->autopilot, velocity_m_s, MANUAL_DELAY_S);
    const char *obstacle = terrain_limits_find_obstacle(around, velocity_m_s);

    obstacle = obstacle ? obstacle : find_obstacle_between(separation, around, MANUAL_HERE, stop);
    return obstacle || plane_distance_m(MANUAL_HERE, carried) < 1
               ? obstacle
               : find_obstacle_between(separation, around, carried, stop);
}

static bool is_clear_of_ground(const struct surroundings *around)
{
    return around->config->limits.has_terrain
               ? terrain_limits_is_clear_of_ground(around)
               : around->autopilot->state.height_m > LIMITS_LOWEST_M - 1;
}

/* The height at which a take-off from this place would end. */
static double lowest_m(const struct surroundings *around)
{
    const struct vehicle_config *config = around->config;
    const struct mesh_position *here = &around->here;

    return LIMITS_LOWEST_M +
           (config->limits.has_terrain
                ? config_ground_near(config, here->point, 0, here->height_m).high_m
                : config->pad_height_m);
}

static struct geo_offset limit_level(const struct separation *separation,
                                     const struct surroundings *around, struct geo_offset demanded,
                                     const char **limit)
{
    static const double shares[] = { 1, 0.75, 0.5, 0.3, 0.15 };
    double speed_m_s = plane_distance_m(MANUAL_HERE, demanded);
    const char *obstacle = "the ground: climb first";

    if (speed_m_s == 0) {
        return MANUAL_HERE;
    }
    for (size_t i = 0; i < COUNT_OF(shares) && is_clear_of_ground(around); i++) {
        struct geo_offset velocity_m_s =
            scaled(demanded, shares[i] * fmin(1, FASTEST_M_S / speed_m_s));
        if (!(obstacle = find_obstacle(separation, around, velocity_m_s))) {
            return velocity_m_s;
        }
    }
    *limit = obstacle;
    return MANUAL_HERE;
}

/* Tightens the floor and the ceiling for one neighbour. */
static void bound_by(const struct separation *separation, const struct surroundings *around,
                     const struct neighbour *other, struct height_bound *floor,
                     struct height_bound *ceiling)
{
    if (!other->is_flying &&
        surroundings_is_over(around, other->position.point, MANUAL_BESIDE_M - 1)) {
        surroundings_raise_bound(floor,
                                 other->position.height_m + surroundings_over_or_under_m(around),
                                 MANUAL_BY_A_VEHICLE);
    }
    if (geo_distance_m(around->here.point, other->pad) <
        MARGIN_PADS_PACED_M - MARGIN_TRACKING_ERROR_M) {
        surroundings_raise_bound(floor, lowest_m(around), "another vehicle's pad");
    }
    if (other->is_flying) {
        separation->bound_manual_height(around, other, floor, ceiling);
    }
}

static double limit_climb(const struct separation *separation, const struct surroundings *around,
                          struct geo_offset level_m_s, double demanded_m_s, const char **limit)
{
    double height_m = around->here.height_m;
    bool is_landing = around->is_landing;
    struct height_bound floor = { is_landing ? -INFINITY : lowest_m(around), "the ground" };
    struct height_bound ceiling = { heights_top_m(&around->config->limits) - 1, "the ceiling" };

    terrain_limits_bound_height(around, level_m_s, &floor, &ceiling);
    if (room_m(around, MANUAL_HERE, is_landing ? 0 : height_m - 2 * ZONE_MARGIN_M) <
        ZONE_MARGIN_M) {
        surroundings_raise_bound(&floor, height_m, BY_THE_FENCE);
    }
    FOR_EACH_NEIGHBOUR (other, around->neighbours) {
        bound_by(separation, around, other, &floor, &ceiling);
    }
    const struct height_bound *bound = demanded_m_s > 0 ? &ceiling : &floor;
    double open_m_s =
        fmax(0, copysign(1, demanded_m_s) * (bound->height_m - height_m) / MANUAL_DELAY_S);
    double speed_m_s = fmin(fabs(demanded_m_s), demanded_m_s > 0 ? CLIMB_M_S : DESCENT_M_S);

    if (demanded_m_s != 0 && open_m_s < speed_m_s / 4) {
        *limit = bound->cause;
    }
    return demanded_m_s != 0 ? copysign(fmin(speed_m_s, open_m_s), demanded_m_s) : 0;
}

struct velocity limits_apply(const struct separation *separation, const struct surroundings *around,
                             struct velocity demanded, const char **limit)
{
    struct geo_offset level_m_s = limit_level(separation, around, demanded.level_m_s, limit);

    return (struct velocity){ level_m_s,
                              limit_climb(separation, around, level_m_s, demanded.up_m_s, limit) };
}

struct geo_point limits_reach(const struct autopilot *autopilot, struct velocity velocity,
                              double radio_delay_s)
{
    const struct flight_state *state = &autopilot->state;
    const struct geo_offset now_m_s = { state->north_m_s, state->east_m_s };
    bool is_slowing =
        plane_distance_m(MANUAL_HERE, now_m_s) > plane_distance_m(MANUAL_HERE, velocity.level_m_s);

    return geo_moved(state->place,
                     is_slowing ? surroundings_stopping_path(autopilot, now_m_s, 1)
                                : surroundings_stopping_path(autopilot, velocity.level_m_s,
                                                             MANUAL_DELAY_S + 2 + radio_delay_s));
}
