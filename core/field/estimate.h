/* Runs a Lua model, which turns readings into a value and a deviation at any place and time. The
 * model runs in the calling process. It keeps nothing between calls, so the same readings always
 * give the same estimate. */
#pragma once

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/field/readings.h"

struct field_query {
    int64_t time_ms; /* the present; no reading is later */
    const struct geo_point *places;
    size_t place_count;
    const double *aheads_s; /* each gives one estimate for every place, from a single fit */
    size_t ahead_count;
};

struct field_estimate {
    double *values; /* at [ahead * place_count + place] */
    double *deviations;
    struct geo_offset motion;  /* of the clouds, in metres each second; NAN while it is not known */
    double prior_deviation;    /* the deviation far from any reading */
    int64_t *sensors_left_out; /* the ids of the sensors that the model does not believe */
    size_t left_out_count;
};

/* There must be at least one reading. The error is the script's. Release the estimate even after a
 * failure. */
bool field_estimate(const char *model, const json_t *bundle, const struct field_readings *readings,
                    const struct field_query *query, struct field_estimate *estimate,
                    struct error *err);
void field_estimate_release(struct field_estimate *estimate);
