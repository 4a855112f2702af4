#include "vehicle/separation/surroundings.h"

const char MANUAL_BY_A_VEHICLE[] = "another vehicle";

double surroundings_over_or_under_m(const struct surroundings *around)
{
    return (double)around->config->limits.layer_spacing_m;
}

struct geo_offset surroundings_offset_of(const struct surroundings *around, struct geo_point place)
{
    return geo_between(around->here.point, place);
}

struct work_area surroundings_work_area(const struct surroundings *around,
                                        const struct mesh_intent *intent)
{
    struct geo_point end = intent->space_radius_m > 0 ? intent->space_end : intent->target;

    return (struct work_area){ surroundings_offset_of(around, intent->target),
                               surroundings_offset_of(around, end), intent->space_radius_m };
}

double surroundings_space_top_m(const struct mesh_intent *intent)
{
    return intent->space_radius_m > 0 ? intent->space_top_m : -INFINITY;
}

double surroundings_work_gap_m(struct work_area area, struct geo_offset from, struct geo_offset to)
{
    return plane_gap_m(area.from, area.to, from, to) - area.radius_m;
}

struct geo_offset surroundings_stopping_path(const struct autopilot *autopilot,
                                             struct geo_offset velocity_m_s, double delay_s)
{
    double seconds = delay_s + plane_distance_m(MANUAL_HERE, velocity_m_s) /
                                   (2 * autopilot->dialect->braking_m_s2);

    return (struct geo_offset){ velocity_m_s.north_m * seconds, velocity_m_s.east_m * seconds };
}

bool surroundings_keeps_clear(double then_m, double now_m, double wanted_m)
{
    return then_m >= fmin(wanted_m, now_m - 0.01);
}

bool surroundings_is_over(const struct surroundings *around, struct geo_point place, double reach_m)
{
    const struct flight_state *state = &around->autopilot->state;

    return plane_distance_to_segment_m(
               surroundings_offset_of(around, place), MANUAL_HERE,
               surroundings_stopping_path(around->autopilot,
                                          (struct geo_offset){ state->north_m_s, state->east_m_s },
                                          MANUAL_DELAY_S)) < reach_m;
}

void surroundings_lower_bound(struct height_bound *bound, double height_m, const char *cause)
{
    *bound = height_m < bound->height_m ? (struct height_bound){ height_m, cause } : *bound;
}

void surroundings_raise_bound(struct height_bound *bound, double height_m, const char *cause)
{
    *bound = height_m > bound->height_m ? (struct height_bound){ height_m, cause } : *bound;
}
