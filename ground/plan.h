/* The question put to an assignment policy, and its answer. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/base/error.h"
#include "core/geo/geo.h"
#include "core/script/files.h"

struct plan_point {
    int64_t id;
    char *name;
    struct geo_point place;
    double dwell_s;
    double last_value; /* these two are NAN if it was never measured */
    double age_s;
};

struct plan_vehicle {
    uint32_t id;
    struct geo_point place;
    double height_m;
    double cruise_height_m;
    double battery_pct;
    struct plan_point point; /* the one it is flying to; its id is 0 if the vehicle is free */
};

struct plan_request {
    char *policy;
    int64_t time_ms;
    struct plan_vehicle *vehicles;
    size_t vehicle_count;
    struct plan_point *points; /* that nobody is flying to, in request order */
    size_t point_count;
};

struct plan_step {
    int64_t vehicle_id;
    int64_t point_id;
};

/* Each vehicle's steps are in the order to fly them. */
struct plan {
    bool failed;
    struct error fault;
    struct plan_step *steps;
    size_t step_count;
};

void plan_request_release(struct plan_request *request);
void plan_release(struct plan *plan);
