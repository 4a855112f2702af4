#include "vehicle/separation/terrain_legs.h"

#include "core/flight/heights.h"

enum { STEPS_HOME = 8 };

static const double OVER_PAD_M = 4;

struct geo_point terrain_legs_choose_target(const struct terrain_guard *guard,
                                            struct geo_point start, const struct goal *goal)
{
    struct geo_point home = guard->autopilot->home;
    bool is_in_cleared_space = goal->speed_m_s > 0;

    if (is_in_cleared_space || !(geo_distance_m(start, home) > OVER_PAD_M) ||
        terrain_guard_allows_leg(guard, start, goal->place)) {
        return goal->place;
    }
    struct geo_offset way = geo_between(start, home);

    /* Among zones, the straight line may not be the way home. */
    for (int step = 1; step < STEPS_HOME && guard->zones->count == 0; step++) {
        double share = (double)step / STEPS_HOME;
        struct geo_point turn =
            geo_moved(start, (struct geo_offset){ share * way.north_m, share * way.east_m });

        if (terrain_guard_allows_leg(guard, turn, goal->place)) {
            return turn;
        }
    }
    return home;
}

struct band terrain_legs_band(const struct terrain_guard *guard, struct geo_point start,
                              struct geo_point end)
{
    const struct band band = terrain_guard_band(guard, start, end);
    double floor_m = fmin(band.floor_m, heights_top_m(&guard->config->limits));

    return (struct band){ floor_m, fmax(band.top_m, floor_m) };
}
