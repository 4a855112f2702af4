/* Flying where heights are shared: in straight legs from rest to rest, with the autopilot never
 * told to go further than what is claimed. So it stops in its own space if this program dies.
 *
 * A vehicle that is held up by one that stands says what it wishes for. The oldest goal has the
 * highest rank; the lower step off its wish, and push others aside in its name. So the highest
 * always gets through, and each becomes the highest in time. */
#pragma once

#include "vehicle/traffic/claims.h"

enum goal_kind { GOAL_NONE, GOAL_POINT, GOAL_LANDING, GOAL_DRIVEN };

struct goal {
    enum goal_kind kind;
    struct geo_point place; /* these two are not for one that is driven */
    double height_m;
};

struct leg {
    bool is_set;
    struct geo_point end;
    uint32_t priority;
    uint32_t makes_way_for;
};

struct steering {
    struct goal goal;
    int64_t goal_ms; /* when it was set, in the fleet's time */
    uint32_t priority;
    double crossing_m;
    struct geo_offset course_m_s; /* that a driver asks for */

    struct claims claims;
    struct leg leg;
    bool must_stop;
    struct geo_point aim; /* what the autopilot was last told */
    double aim_m;
    int64_t approaching_ms; /* when it was last not at rest at its goal */
    int64_t lifting_until_ms;
    int64_t thought_ms;

    struct geo_point requested;
    uint32_t request_priority; /* 0 for no wish */
    bool was_wishing;
    uint32_t gives_way_to;
};

void steering_set_goal(struct vehicle *vehicle, struct goal goal);

/* Whether the column over the ground is its own: to take off in, or at its goal to land in. */
bool steering_is_clear(const struct vehicle *vehicle);

void steering_take_off(struct vehicle *vehicle);

/* Once a cycle, before it speaks. */
void steering_think(struct vehicle *vehicle);

struct mesh_traffic steering_describe(const struct vehicle *vehicle);
