#include "ground/sky_trial/scores.h"

#include <stdlib.h>

#include "core/base/memory.h"

enum { MOST_POINTS = 10000 };

/* A deviation below this share of the mean is only rounding. */
static const double LEAST_VARIATION = 1e-9;

/* Compares estimates with true values. */
struct tally {
    double count;
    double squares;
    double covered_count; /* within two deviations */
};

static int64_t target_ms(const struct scoring *scoring, int64_t time_ms, size_t ahead)
{
    return time_ms + llround(1000 * scoring->aheads_s[ahead]);
}

/* Welford's method, which stays exact for values that are large and vary little. Returns the
 * mean. */
static double measure_sky(struct scoring *scoring, size_t ahead)
{
    double count = 0, mean = 0, squares = 0;

    for (int64_t time_ms = target_ms(scoring, scoring->from_ms, ahead); time_ms <= scoring->end_ms;
         time_ms += SCORES_PERIOD_MS) {
        for (size_t i = 0; i < scoring->count; i++) {
            double value = sky_spot_value(scoring->sky, &scoring->spots[i], time_ms);
            double step = value - mean;
            mean += step / ++count;
            squares += step * (value - mean);
        }
    }
    scoring->deviations[ahead] = sqrt(squares / count);
    return mean;
}

bool scoring_open(struct scoring *scoring, const struct trial_scene *scene,
                  const struct trial_spec *spec, struct error *err)
{
    const struct site *site = &scene->site.given;

    *scoring = (struct scoring){
        .sky = &scene->sky,
        .spots = memory_new(site->point_count, sizeof *scoring->spots),
        .places = memory_new(site->point_count, sizeof *scoring->places),
        .from_ms = scene->sky.start_ms + llround(1000 * spec->scored_from_s),
        .end_ms = scene->sky.start_ms + scene->duration_ms,
        .aheads_s = { 0, spec->ahead_s },
    };
    if (site->point_count > MOST_POINTS) {
        return FAIL(err, ERROR_TOO_LARGE, "too_large",
                    "a sky trial takes a site of up to %d points", MOST_POINTS);
    }
    for (size_t i = 0; i < site->point_count; i++) {
        const struct sky_spot spot = sky_spot_at(scoring->sky, site->points[i].place);
        if (spot.is_known) {
            scoring->spots[scoring->count] = spot;
            scoring->places[scoring->count++] = spot.place;
        }
    }
    if (scoring->count == 0) {
        return FAIL(err, ERROR_INVALID, "bad_sky",
                    "the sky was recorded at none of the site's points");
    }
    measure_sky(scoring, SCORES_AHEAD);
    scoring->mean = measure_sky(scoring, SCORES_NOW);
    return fmin(scoring->deviations[SCORES_NOW], scoring->deviations[SCORES_AHEAD]) >
               LEAST_VARIATION * fabs(scoring->mean) ||
           FAIL(err, ERROR_INVALID, "constant_sky",
                "the sky is constant while it is scored, so there is nothing to estimate");
}

void scoring_close(struct scoring *scoring)
{
    free(scoring->spots);
    free(scoring->places);
}

/* Compares one of the estimate's lists with the sky at that time. */
static struct tally compare(const struct scoring *scoring, const struct field_estimate *estimate,
                            size_t ahead, int64_t time_ms)
{
    const double *values = estimate->values + ahead * scoring->count;
    const double *deviations = estimate->deviations + ahead * scoring->count;
    struct tally moment = { .count = (double)scoring->count };

    for (size_t i = 0; i < scoring->count; i++) {
        double miss = values[i] - sky_spot_value(scoring->sky, &scoring->spots[i], time_ms);
        moment.squares += miss * miss;
        moment.covered_count += fabs(miss) <= 2 * deviations[i];
    }
    return moment;
}

static json_t *rounded(double value)
{
    return json_real(round(fmin(value, 1e12) * 1e4) / 1e4);
}

static json_t *error_of(const struct scoring *scoring, struct tally tally, size_t ahead)
{
    return rounded(sqrt(tally.squares / tally.count) / scoring->deviations[ahead]);
}

/* A tally's count is 0 until it is scored. A forecast for a time after the end is never scored. */
struct moment_score {
    struct tally now;
    struct tally ahead;
    struct tally held;
};

static size_t moment_index(const struct scoring *scoring, int64_t time_ms)
{
    return (size_t)((time_ms - scoring->from_ms) / SCORES_PERIOD_MS);
}

struct score_sheet score_sheet_new(const struct scoring *scoring)
{
    size_t count = moment_index(scoring, scoring->end_ms) + 1;

    return (struct score_sheet){ scoring, memory_new(count, sizeof(struct moment_score)) };
}

void score_sheet_release(struct score_sheet *sheet)
{
    free(sheet->moments);
}

static void score_moment(void *context, int64_t time_ms, const struct field_estimate *estimate)
{
    const struct score_sheet *sheet = context;
    const struct scoring *scoring = sheet->scoring;
    int64_t later_ms = target_ms(scoring, time_ms, SCORES_AHEAD);

    if (time_ms > scoring->end_ms) {
        return;
    }
    struct moment_score *moment = &sheet->moments[moment_index(scoring, time_ms)];
    moment->now = compare(scoring, estimate, SCORES_NOW, time_ms);
    if (later_ms <= scoring->end_ms) {
        moment->ahead = compare(scoring, estimate, SCORES_AHEAD, later_ms);
        moment->held = compare(scoring, estimate, SCORES_NOW, later_ms);
    }
}

static struct field_query first_query(const struct scoring *scoring)
{
    return (struct field_query){ scoring->from_ms, scoring->places, scoring->count,
                                 scoring->aheads_s, SCORES_AHEAD_COUNT };
}

struct trial_scorer score_sheet_scorer(struct score_sheet *sheet)
{
    return (struct trial_scorer){ first_query(sheet->scoring), score_moment, sheet };
}

static bool score_the_rest(struct score_sheet *sheet, scoring_estimator *estimator,
                           const void *context, struct error *err)
{
    struct field_query query = first_query(sheet->scoring);
    bool ok = true;

    for (; ok && query.time_ms <= sheet->scoring->end_ms; query.time_ms += SCORES_PERIOD_MS) {
        if (sheet->moments[moment_index(sheet->scoring, query.time_ms)].now.count > 0) {
            continue;
        }
        struct field_estimate estimate = { 0 };
        ok = estimator(context, &query, &estimate, err);
        if (ok) {
            score_moment(sheet, query.time_ms, &estimate);
        }
        field_estimate_release(&estimate);
    }
    return ok;
}

static void add_tally(struct tally *total, struct tally part)
{
    total->count += part.count;
    total->squares += part.squares;
    total->covered_count += part.covered_count;
}

json_t *score_sheet_complete(struct score_sheet *sheet, scoring_estimator *estimator,
                             const void *context, struct error *err)
{
    const struct scoring *scoring = sheet->scoring;
    struct moment_score totals = { 0 };

    if (!score_the_rest(sheet, estimator, context, err)) {
        return NULL;
    }
    json_t *series = json_array();
    for (int64_t time_ms = scoring->from_ms; time_ms <= scoring->end_ms;
         time_ms += SCORES_PERIOD_MS) {
        const struct moment_score *moment = &sheet->moments[moment_index(scoring, time_ms)];
        json_t *ahead =
            moment->ahead.count > 0 ? error_of(scoring, moment->ahead, SCORES_AHEAD) : NULL;
        json_array_append_new(
            series,
            json_pack("{s:f, s:o, s:o*}", "time", (double)(time_ms - scoring->sky->start_ms) / 1000,
                      "errorNow", error_of(scoring, moment->now, SCORES_NOW), "errorAhead", ahead));
        add_tally(&totals.now, moment->now);
        add_tally(&totals.ahead, moment->ahead);
        add_tally(&totals.held, moment->held);
    }
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "errorNow",
                     error_of(scoring, totals.now, SCORES_NOW), "errorAhead",
                     error_of(scoring, totals.ahead, SCORES_AHEAD), "errorHeld",
                     error_of(scoring, totals.held, SCORES_AHEAD), "coverage",
                     rounded(totals.now.covered_count / totals.now.count), "coverageAhead",
                     rounded(totals.ahead.covered_count / totals.ahead.count), "series", series);
}
