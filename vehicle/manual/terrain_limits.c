#include "vehicle/manual/terrain_limits.h"

#include "vehicle/separation/terrain_guard.h"

/* This is added to the time for which the autopilot keeps flying the last velocity. */
static const double SPARE_S = 1;

static struct terrain_guard guard_of(const struct surroundings *around)
{
    return (struct terrain_guard){ around->config, around->autopilot, around->zones };
}

static double delay_s(const struct surroundings *around)
{
    return around->autopilot->dialect->velocity_timeout_s + SPARE_S;
}

static struct geo_point stopping_place(const struct surroundings *around,
                                       struct geo_offset velocity_m_s, double after_s)
{
    return geo_moved(around->here.point,
                     surroundings_stopping_path(around->autopilot, velocity_m_s, after_s));
}

/* A change of course follows a curve, which first carries on until the present speed is lost. */
static struct geo_point carried_to(const struct surroundings *around)
{
    const struct flight_state *state = &around->autopilot->state;

    return stopping_place(around, (struct geo_offset){ state->north_m_s, state->east_m_s }, 0.5);
}

bool terrain_limits_is_clear_of_ground(const struct surroundings *around)
{
    const struct terrain_guard guard = guard_of(around);
    struct geo_point here = around->here.point;

    return around->here.height_m >= terrain_guard_band(&guard, here, here).floor_m - MARGIN_BAND_M;
}

static const char *find_obstacle_between(const struct surroundings *around, struct geo_point from,
                                         struct geo_point to)
{
    const struct terrain_guard guard = guard_of(around);
    const struct band line = terrain_guard_band(&guard, from, to);
    struct geo_point home = around->autopilot->home;
    double height_m = around->here.height_m;

    if (line.floor_m == INFINITY) {
        return "the edge of the elevation model";
    }
    if (!terrain_guard_keeps_to_band(&guard, from, to, height_m)) {
        return line.top_m < height_m ? "the ceiling over lower ground: descend first"
                                     : "rising ground: climb first";
    }
    /* From a place whose return is already in doubt, the vehicle may only head for its pad. */
    bool is_homeward = geo_distance_m(to, home) < geo_distance_m(around->here.point, home);
    if (is_homeward ? terrain_guard_keeps_return(&guard, from, to, height_m)
                    : terrain_guard_return_excess_m(&guard, from, to, height_m) == 0) {
        return NULL;
    }
    return "the terrain, over which it could not return from there";
}

const char *terrain_limits_find_obstacle(const struct surroundings *around,
                                         struct geo_offset velocity_m_s)
{
    struct geo_point stop = stopping_place(around, velocity_m_s, delay_s(around));
    const char *obstacle = find_obstacle_between(around, around->here.point, stop);

    return obstacle ? obstacle : find_obstacle_between(around, carried_to(around), stop);
}

/* The limits allow a speed that reaches a bound in MANUAL_DELAY_S. A nearer bound stands for the
 * terrain's, so that the terrain's is reached only after the longer delay. */
static double nearer_bound_m(const struct surroundings *around, double bound_m)
{
    double height_m = around->here.height_m;

    return height_m + (bound_m - height_m) * MANUAL_DELAY_S / (delay_s(around) + SPARE_S);
}

void terrain_limits_bound_height(const struct surroundings *around, struct geo_offset velocity_m_s,
                                 struct height_bound *floor, struct height_bound *ceiling)
{
    const struct terrain_guard guard = guard_of(around);
    const struct geo_point ends[] = { carried_to(around),
                                      stopping_place(around, velocity_m_s, delay_s(around)) };
    struct geo_point here = around->here.point;

    for (size_t i = 0; i < 2; i++) {
        double floor_m = terrain_guard_band(&guard, here, ends[i]).floor_m;
        double top_m = terrain_guard_home_band(&guard, here, ends[i]).top_m;

        if (!around->is_landing) {
            surroundings_raise_bound(floor, nearer_bound_m(around, floor_m), "the ground");
        }
        surroundings_lower_bound(ceiling, nearer_bound_m(around, top_m), "the ceiling");
    }
}
