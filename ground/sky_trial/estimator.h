/* Runs a model on the readings that had reached the ground by some moment: for its score, and for
 * a policy's world.field. */
#pragma once

#include "core/field/estimate.h"
#include "core/field/source.h"
#include "ground/sky_trial/printout.h"
#include "ground/sky_trial/reading_log.h"
#include "ground/sky_trial/spec.h"

struct trial_estimator {
    const struct reading_log *log;
    const struct trial_script *model;
    struct printout *printout;
};

/* Answers as field_estimate does, and fails as "no_readings" if none had arrived. The context is a
 * struct trial_estimator. */
bool trial_estimator_run(const void *context, const struct field_query *query,
                         struct field_estimate *estimate, struct error *err);

/* Most of a model's time goes into learning, whatever it is asked. So where a policy wants an
 * estimate of the scored places at a scored moment, one run of the model serves both. */
struct trial_scorer {
    struct field_query first; /* it is repeated every FIELD_SOURCE_AGE_MS */
    void (*take)(void *context, int64_t time_ms, const struct field_estimate *estimate);
    void *context;
};

/* Gives a policy the estimate of the latest moment in the scorer's rhythm. */
struct trial_field {
    struct trial_estimator estimator;
    struct trial_scorer scorer;

    int64_t moment_ms;
    json_t *answer;       /* the latest of the sky's magnitude, or NULL */
    struct buffer places; /* that it is for */
    bool has_failed;      /* the model has */
    struct error failure;
};

struct field_source trial_field_source(struct trial_field *field, int64_t now_ms);
void trial_field_release(struct trial_field *field);
