#include "ground/terrain/lift_tally.h"

#include <stdlib.h>

/* A pad wanders with the GPS error, which can bring slightly different ground under a route. */
enum { SPARE_M = 2 };

struct score {
    int32_t counts[LIFT_RANK_COUNT];
};

void point_lifts_add(struct point_lifts *lifts, struct lift_span span)
{
    if (!lift_span_is_empty(span)) {
        lifts->spans[lifts->count++] = span;
    }
}

bool point_lifts_hold(const struct point_lifts *lifts, int32_t lift_m)
{
    for (size_t i = 0; i < lifts->count; i++) {
        if (lift_span_holds(lifts->spans[i], lift_m)) {
            return true;
        }
    }
    return false;
}

static int compare_spans(const void *a, const void *b)
{
    return ((const struct lift_span *)a)->low_m - ((const struct lift_span *)b)->low_m;
}

void lift_tally_add(struct lift_tally *tally, enum lift_rank rank, struct point_lifts *lifts)
{
    int32_t uncounted_m = -FLEET_GREATEST_LIFT_M;

    qsort(lifts->spans, lifts->count, sizeof *lifts->spans, compare_spans);
    for (size_t i = 0; i < lifts->count; i++) {
        struct lift_span span = lifts->spans[i];

        span.low_m = span.low_m > uncounted_m ? span.low_m : uncounted_m;
        if (!lift_span_is_empty(span)) {
            uncounted_m = span.high_m + 1;
            tally->steps[FLEET_GREATEST_LIFT_M + span.low_m][rank]++;
            tally->steps[FLEET_GREATEST_LIFT_M + uncounted_m][rank]--;
        }
    }
}

static void take_step(struct score *score, const struct lift_tally *tally, int32_t lift_m)
{
    for (int rank = 0; rank < LIFT_RANK_COUNT; rank++) {
        score->counts[rank] += tally->steps[FLEET_GREATEST_LIFT_M + lift_m][rank];
    }
}

static struct score score_of(const struct lift_tally *tally, int32_t lift_m)
{
    struct score score = { 0 };

    for (int32_t each_m = -FLEET_GREATEST_LIFT_M; each_m <= lift_m; each_m++) {
        take_step(&score, tally, each_m);
    }
    return score;
}

static int32_t compare_scores(struct score a, struct score b, enum lift_rank least)
{
    for (int rank = LIFT_RANK_COUNT - 1; rank >= (int)least; rank--) {
        if (a.counts[rank] != b.counts[rank]) {
            return a.counts[rank] - b.counts[rank];
        }
    }
    return 0;
}

static bool scores_as_well(const struct lift_tally *tally, int32_t lift_m, struct score best)
{
    return lift_span_holds(LIFT_SPAN_ALL, lift_m) &&
           compare_scores(score_of(tally, lift_m), best, LIFT_RANK_SHARING) == 0;
}

int32_t lift_tally_best(const struct lift_tally *tally, double preferred_m)
{
    struct score score = { 0 };
    struct score best = { 0 };
    int32_t best_m = -FLEET_GREATEST_LIFT_M;

    for (int32_t lift_m = -FLEET_GREATEST_LIFT_M; lift_m <= FLEET_GREATEST_LIFT_M; lift_m++) {
        take_step(&score, tally, lift_m);

        int32_t lead = compare_scores(score, best, LIFT_RANK_SHARING);
        if (lead > 0 || (lead == 0 && fabs(lift_m - preferred_m) < fabs(best_m - preferred_m))) {
            best = score;
            best_m = lift_m;
        }
    }
    int32_t below_m = 0;
    int32_t above_m = 0;

    while (below_m < 2 * SPARE_M && scores_as_well(tally, best_m - below_m - 1, best)) {
        below_m++;
    }
    while (above_m < 2 * SPARE_M && scores_as_well(tally, best_m + above_m + 1, best)) {
        above_m++;
    }
    return below_m < SPARE_M || above_m < SPARE_M ? best_m + (above_m - below_m) / 2 : best_m;
}

bool lift_tally_flies_more(const struct lift_tally *tally, int32_t lift_m, int32_t other_m)
{
    return compare_scores(score_of(tally, lift_m), score_of(tally, other_m), LIFT_RANK_POINT) > 0;
}

double lift_tally_level_of_pads_m(const struct fleet_state *fleet)
{
    double sum_m = 0;
    double count = 0;

    FOR_EACH_VEHICLE (vehicle, fleet) {
        double ground_m = terrain_altitude_m(&fleet->terrain.heights, vehicle->pad);

        sum_m += isnan(ground_m) ? 0 : ground_m;
        count += !isnan(ground_m);
    }
    return sum_m / fmax(count, 1);
}
