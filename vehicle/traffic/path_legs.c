#include "vehicle/traffic/path_legs.h"

/* The vehicle stops this far ahead of itself, at the least, when a script cuts the path short. */
static const double STOPPING_S = 2.5;

static bool is_steering_to(const struct steering *steering, const struct path_corner *corner)
{
    const struct goal *goal = &steering->course.goal;

    return geo_is_same(goal->place, corner->waypoint.point) &&
           goal->height_m == corner->waypoint.height_m;
}

static void steer_to_corner(struct steering *steering, struct guided_path *path)
{
    const struct path_corner *corner = &path->corners[path->leg];
    /* A vehicle that is off the line goes round the zones and the other vehicles, as usual. */
    bool is_straight = path->leg > 0 && path->is_on_line &&
                       !geo_is_same(corner[-1].waypoint.point, corner->waypoint.point);

    path->needs_goal = false;
    steering_set_goal(steering,
                      (struct goal){ GOAL_POINT, corner->waypoint.point, corner->waypoint.height_m,
                                     path->speed_m_s, is_straight });
}

void path_legs_follow(struct steering *steering, struct guided_path *path)
{
    const struct mesh_position here = autopilot_position(steering->autopilot);
    const struct flight_state *state = &steering->autopilot->state;
    double speed_m_s = hypot(hypot(state->north_m_s, state->east_m_s), state->down_m_s);

    path->leg = path->leg < path->count ? path->leg : path->count - 1;

    const struct path_corner *corner = &path->corners[path->leg];
    guided_path_locate(path, &here, corner->along_m);
    path->lead_m = fmin(path->flown_m + STOPPING_S * speed_m_s, corner->along_m);
    if (!path->stepped_ms || path->needs_goal) {
        path->stepped_ms = steering->clock->now_ms;
        steer_to_corner(steering, path);
    } else if (!steering_has_arrived(steering)) {
        return;
    } else if (!is_steering_to(steering, corner)) {
        /* It has made way for another vehicle, and is back where it left the line. It may have
         * stepped aside along the line, so that the place is behind the distance flown. */
        path->is_on_line = true;
        steer_to_corner(steering, path);
    } else if (path->leg + 1 < path->count) {
        path->flown_m = corner->along_m;
        path->is_on_line = true;
        path->leg++;
        steer_to_corner(steering, path);
    } else {
        guided_path_end(path);
    }
}
