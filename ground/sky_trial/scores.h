/* Scores estimates against the true sky. An error is the root mean square of the differences, over
 * all scored points and moments, divided by the standard deviation of the true values there. */
#pragma once

#include "core/field/estimate.h"
#include "ground/sky_trial/estimator.h"
#include "ground/sky_trial/scene.h"

enum { SCORES_PERIOD_MS = FIELD_SOURCE_AGE_MS };

/* The indexes of the two estimates that are made at each moment. */
enum { SCORES_NOW, SCORES_AHEAD, SCORES_AHEAD_COUNT };

struct scoring {
    const struct sky *sky;
    struct sky_spot *spots; /* the site's points whose true values are known */
    struct geo_point *places;
    size_t count;
    int64_t from_ms;
    int64_t end_ms;
    double aheads_s[SCORES_AHEAD_COUNT];
    double mean; /* of the true values at the scored moments */
    double deviations[SCORES_AHEAD_COUNT];
};

/* Fails if the sky never varies. Close the scoring even after a failure. */
bool scoring_open(struct scoring *scoring, const struct trial_scene *scene,
                  const struct trial_spec *spec, struct error *err);
void scoring_close(struct scoring *scoring);

/* Answers as field_estimate does. */
typedef bool scoring_estimator(const void *context, const struct field_query *query,
                               struct field_estimate *estimate, struct error *err);

/* The scores of one model, for each moment. */
struct score_sheet {
    const struct scoring *scoring;
    struct moment_score *moments;
};

struct score_sheet score_sheet_new(const struct scoring *scoring);
void score_sheet_release(struct score_sheet *sheet);

/* Lets a flight fill in the moments at which its policy asks for an estimate anyway. */
struct trial_scorer score_sheet_scorer(struct score_sheet *sheet);

/* Scores the remaining moments. Returns a new {"errorNow", "errorAhead", "errorHeld", "coverage",
 * "coverageAhead", "series"}, or NULL with the estimator's error. */
json_t *score_sheet_complete(struct score_sheet *sheet, scoring_estimator *estimator,
                             const void *context, struct error *err);
