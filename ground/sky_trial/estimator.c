#include "ground/sky_trial/estimator.h"

#include <stdlib.h>
#include <string.h>

bool trial_estimator_run(const void *context, const struct field_query *query,
                         struct field_estimate *estimate, struct error *err)
{
    const struct trial_estimator *estimator = context;
    const struct trial_script *model = estimator->model;
    struct field_readings known = reading_log_known_at(estimator->log, query->time_ms);
    bool ok = known.count > 0
                  ? field_estimate(model->name, model->bundle, &known, query, estimate, err)
                  : FAIL(err, ERROR_INVALID, "no_readings",
                         "no reading of %s had reached the ground when the scoring began",
                         known.magnitude);

    free(known.items);
    return ok;
}

static json_t *list_of(const double *numbers, size_t count)
{
    json_t *list = json_array();

    for (size_t i = 0; numbers && i < count; i++) {
        json_array_append_new(list, json_real(numbers[i]));
    }
    return list;
}

static json_t *describe(const struct trial_estimator *estimator, const char *magnitude,
                        const struct field_query *query, const struct field_estimate *estimate)
{
    const struct reading_log *log = estimator->log;
    bool is_stale = !estimate->values ||
                    query->time_ms - log->items[log->count - 1].reading.time_ms > FIELD_STALE_MS;
    json_t *motion = isnan(estimate->motion.east_m)
                         ? json_null()
                         : json_pack("{s:f, s:f}", "east", estimate->motion.east_m, "north",
                                     estimate->motion.north_m);

    return json_pack("{s:I, s:f, s:s*, s:s, s:o, s:b, s:o, s:o}", "time",
                     (json_int_t)query->time_ms, "ahead", *query->aheads_s, "magnitude", magnitude,
                     "unit", estimate->values ? log->unit : "", "motion", motion, "stale", is_stale,
                     "values", list_of(estimate->values, query->place_count), "sds",
                     list_of(estimate->deviations, query->place_count));
}

static json_t *answer_policy(void *context, const char *magnitude, double ahead_s,
                             const struct geo_point *places, size_t place_count, struct error *err)
{
    struct trial_estimator *estimator = context;
    const struct field_query query = { estimator->now_ms, places, place_count, &ahead_s, 1 };
    struct field_estimate estimate = { .motion = { NAN, NAN } };
    bool is_known = estimator->log->count > 0 && place_count > 0 &&
                    strcmp(magnitude, estimator->log->magnitude) == 0;
    json_t *answer = NULL;

    if (!is_known || trial_estimator_run(estimator, &query, &estimate, err)) {
        answer = describe(estimator, magnitude, &query, &estimate);
    } else {
        estimator->has_failed = true;
        estimator->failure = *err;
    }
    field_estimate_release(&estimate);
    return answer;
}

struct field_source trial_estimator_source(struct trial_estimator *estimator, int64_t now_ms)
{
    estimator->now_ms = now_ms;
    return (struct field_source){ answer_policy, estimator };
}
