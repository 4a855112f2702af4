#include "ground/plan.h"

#include <stdlib.h>

void plan_request_release(struct plan_request *request)
{
    for (size_t i = 0; i < request->vehicle_count; i++) {
        free(request->vehicles[i].point.name);
    }
    for (size_t i = 0; i < request->point_count; i++) {
        free(request->points[i].name);
    }
    free(request->vehicles);
    free(request->points);
    free(request->policy);
    *request = (struct plan_request){ 0 };
}

void plan_release(struct plan *plan)
{
    free(plan->steps);
    *plan = (struct plan){ 0 };
}
