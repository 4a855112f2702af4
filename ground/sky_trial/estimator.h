/* Runs a model on the readings that had reached the ground by some moment: for its score, and for
 * a policy's world.field. */
#pragma once

#include "core/field/estimate.h"
#include "core/field/source.h"
#include "ground/sky_trial/reading_log.h"
#include "ground/sky_trial/spec.h"

struct trial_estimator {
    const struct reading_log *log;
    const struct trial_script *model;

    int64_t now_ms; /* these three are for the source */
    bool has_failed;
    struct error failure;
};

/* Answers as field_estimate does, and fails as "no_readings" if none had arrived. The context is a
 * struct trial_estimator. */
bool trial_estimator_run(const void *context, const struct field_query *query,
                         struct field_estimate *estimate, struct error *err);

/* The source answers for that time, and notes a failure of the model in the estimator. */
struct field_source trial_estimator_source(struct trial_estimator *estimator, int64_t now_ms);
