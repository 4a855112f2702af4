#include "vehicle/radio/grounded.h"

#include <math.h>

#include "core/config/margins.h"

/* A parked vehicle's GPS wanders, so it counts as in the way only when it surely is. */
static const double NEAR_PARKED_M = MARGIN_SEPARATION_M;
static const double NEAR_FALLEN_M = MARGIN_SEPARATION_M + 2 * MARGIN_OWN_POSITION_ERROR_M;

/* Where an aircraft's place is more doubtful than this, one spot is as good as the next. */
static const double MOST_DOUBT_M = 5;

static void add(struct grounded *grounded, struct geo_point place, double doubt_m, double near_m)
{
    struct geo_offset at = plane_project(&grounded->plane, place);

    grounded->list[grounded->count].at = at;
    grounded->list[grounded->count++].doubt_m = doubt_m;
    grounded->is_in_the_way |= plane_distance_m((struct geo_offset){ 0 }, at) < near_m + doubt_m;
}

void grounded_gather(struct grounded *grounded, const struct neighbours *neighbours,
                     struct geo_point target, int64_t landed_ms)
{
    *grounded = (struct grounded){ .plane = plane_at(target) };
    for (int64_t id = 1; id < neighbours->config->mesh.schedule.slot_count; id++) {
        const struct neighbour *other = &neighbours->by_id[id];
        const struct heard_descent *heard = &neighbours->descents[id];
        struct geo_point rest = descents_resting_place(heard, neighbours->clock->now_ms);

        if (geo_is_fix(rest) && heard->heard_ms >= landed_ms) {
            add(grounded, rest, fmin(heard->descent.error_m, MOST_DOUBT_M), NEAR_FALLEN_M);
        } else if (other->id && !other->is_flying && other->heard_ms >= landed_ms) {
            add(grounded, other->position.point, 0, NEAR_PARKED_M);
        }
    }
}
