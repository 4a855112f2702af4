#include "vehicle/traffic/terrain_legs.h"

#include "core/flight/heights.h"
#include "vehicle/traffic/obstacles.h"

enum { STEPS_HOME = 8 };

struct geo_point terrain_legs_choose_target(const struct terrain_guard *guard,
                                            struct geo_point start, const struct goal *goal)
{
    struct geo_point home = guard->autopilot->home;
    bool is_in_cleared_space = goal->speed_m_s > 0;

    if (is_in_cleared_space || !(geo_distance_m(start, home) > TRAFFIC_OVER_PAD_M) ||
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

/* The ground has cleared the heights of a leg of work. An escape and manual control have limits of
 * their own. If the band is empty, its floor counts. */
void terrain_legs_fit_heights(const struct terrain_guard *guard, struct geo_point start,
                              struct course *course)
{
    const struct leg *leg = &course->leg;

    course->highest_m = INFINITY;
    if (leg->is_set && !leg->is_work && !leg->is_escape && course->goal.kind != GOAL_MANUAL) {
        const struct band band = terrain_guard_band(guard, start, leg->end);
        double floor_m = fmin(band.floor_m, heights_top_m(&guard->config->limits));

        course->crossing_m = fmax(course->crossing_m, floor_m);
        course->highest_m = fmax(band.top_m, floor_m);
    }
}
