#include "ground/assign/policy/plan.h"

#include <stdlib.h>

#include "core/base/memory.h"

struct flight_place plan_point_finish(const struct plan_point *point)
{
    return (struct flight_place){ item_path_finish(&point->path, point->place.point),
                                  point->place.height_m };
}

void plan_request_release(struct plan_request *request)
{
    free(request->vehicles);
    free(request->points);
    free(request->field.ids);
    free(request->field.places);
    *request = (struct plan_request){ 0 };
}

size_t plan_count_points(const struct plan *plan)
{
    size_t count = 0;

    for (size_t i = 0; i < plan->step_count; i++) {
        count += plan->steps[i].point_id != PLAN_FRESH_PACK;
    }
    return count;
}

struct plan plan_copy(const struct plan *plan)
{
    struct plan copy = *plan;

    copy.memory = NULL;
    copy.steps = memory_new(plan->step_count, sizeof *copy.steps);
    for (size_t i = 0; i < plan->step_count; i++) {
        copy.steps[i] = plan->steps[i];
    }
    return copy;
}

void plan_release(struct plan *plan)
{
    free(plan->steps);
    free(plan->memory);
    *plan = (struct plan){ 0 };
}
