#include "ground/sky_trial/estimator.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"

static bool run_model(const struct trial_estimator *estimator, const struct field_readings *known,
                      const struct field_query *query, struct field_estimate *estimate,
                      struct error *err)
{
    const struct trial_script *model = estimator->model;
    int64_t callers_ms = estimator->printout->now_ms;

    estimator->printout->now_ms = query->time_ms;
    bool ok = field_estimate(model->name, model->bundle, known, query, estimate, err);
    estimator->printout->now_ms = callers_ms;
    return ok;
}

bool trial_estimator_run(const void *context, const struct field_query *query,
                         struct field_estimate *estimate, struct error *err)
{
    const struct trial_estimator *estimator = context;
    struct field_readings known = reading_log_known_at(estimator->log, query->time_ms);
    bool ok = known.count > 0
                  ? run_model(estimator, &known, query, estimate, err)
                  : FAIL(err, ERROR_INVALID, "no_readings",
                         "no reading of %s had reached the ground when the scoring began",
                         known.magnitude);

    free(known.items);
    return ok;
}

/* The numbers for the query's last ahead. */
static json_t *last_list(const double *numbers, const struct field_query *query)
{
    size_t first = (query->ahead_count - 1) * query->place_count;
    json_t *list = json_array();

    for (size_t i = 0; numbers && i < query->place_count; i++) {
        json_array_append_new(list, json_real(numbers[first + i]));
    }
    return list;
}

static json_t *describe(const struct field_readings *known, const struct field_query *query,
                        const struct field_estimate *estimate)
{
    json_t *motion = isnan(estimate->motion.east_m)
                         ? json_null()
                         : json_pack("{s:f, s:f}", "east", estimate->motion.east_m, "north",
                                     estimate->motion.north_m);

    return json_pack("{s:I, s:f, s:s*, s:s, s:o, s:b, s:o, s:o}", "time",
                     (json_int_t)query->time_ms, "ahead", query->aheads_s[query->ahead_count - 1],
                     "magnitude", known->magnitude, "unit", estimate->values ? known->unit : "",
                     "motion", motion, "stale", field_is_stale(known, query->time_ms), "values",
                     last_list(estimate->values, query), "sds",
                     last_list(estimate->deviations, query));
}

static bool is_scored(const struct trial_scorer *scorer, const struct field_query *query)
{
    const struct field_query *first = &scorer->first;
    bool is_same = query->time_ms >= first->time_ms && query->place_count == first->place_count;

    for (size_t i = 0; is_same && i < query->place_count; i++) {
        is_same = geo_is_same(query->places[i], first->places[i]);
    }
    return is_same;
}

static json_t *estimate_anew(struct trial_field *field, const struct field_readings *known,
                             struct field_query query, struct error *err)
{
    const struct trial_scorer *scorer = &field->scorer;
    size_t scored_count = is_scored(scorer, &query) ? scorer->first.ahead_count : 0;
    double *aheads_s = memory_new(scored_count + 1, sizeof *aheads_s);
    struct field_estimate estimate = { .motion = { NAN, NAN } };
    json_t *answer = NULL;

    memcpy(aheads_s, scorer->first.aheads_s, scored_count * sizeof *aheads_s);
    aheads_s[scored_count] = *query.aheads_s;
    query.aheads_s = aheads_s;
    query.ahead_count = scored_count + 1;
    if (known->count == 0 || run_model(&field->estimator, known, &query, &estimate, err)) {
        answer = describe(known, &query, &estimate);
    } else {
        field->has_failed = true;
        field->failure = *err;
    }
    if (answer && estimate.values && scored_count > 0) {
        scorer->take(scorer->context, query.time_ms, &estimate);
    }
    field_estimate_release(&estimate);
    free(aheads_s);
    return answer;
}

static bool has_answer(const struct trial_field *field, const struct field_query *query)
{
    return field->answer && json_integer_at(field->answer, "time") == query->time_ms &&
           json_number_value(json_object_get(field->answer, "ahead")) == *query->aheads_s &&
           field->places.length == query->place_count * sizeof *query->places &&
           memcmp(field->places.data, query->places, field->places.length) == 0;
}

static json_t *answer_policy(void *context, const char *magnitude, double ahead_s,
                             const struct geo_point *places, size_t place_count, struct error *err)
{
    struct trial_field *field = context;
    const struct reading_log *log = field->estimator.log;
    const struct field_query query = { field->moment_ms, places, place_count, &ahead_s, 1 };

    if (strcmp(magnitude, log->magnitude) != 0 || place_count == 0) {
        return estimate_anew(field, &(struct field_readings){ .magnitude = magnitude }, query, err);
    }
    if (!has_answer(field, &query)) {
        struct field_readings known = reading_log_known_at(log, query.time_ms);
        json_decref(field->answer);
        field->answer = estimate_anew(field, &known, query, err);
        field->places.length = 0;
        buffer_append(&field->places, places, place_count * sizeof *places);
        free(known.items);
    }
    return json_incref(field->answer);
}

struct field_source trial_field_source(struct trial_field *field, int64_t now_ms)
{
    int64_t since_ms = (now_ms - field->scorer.first.time_ms) % FIELD_SOURCE_AGE_MS;

    field->moment_ms = now_ms - (since_ms < 0 ? since_ms + FIELD_SOURCE_AGE_MS : since_ms);
    return (struct field_source){ answer_policy, field };
}

void trial_field_release(struct trial_field *field)
{
    buffer_free(&field->places);
    json_decref(field->answer);
}
