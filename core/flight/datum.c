#include "core/flight/datum.h"

#include <math.h>

#include "core/config/margins.h"

/* The receivers' shared error changes with time, so an old estimate is soon misleading. A vehicle
 * that goes silent in the air may take minutes to come down, though, and nobody must join it on
 * other heights. */
enum { RECENT_MS = 10000, STILL_PARKED_MS = 60000, STILL_FLYING_MS = 6 * 60000 };

/* A status without an estimate leaves the last estimate of a flying vehicle in force. */
void datum_hear(struct datum_table *table, const struct mesh_status *status, int64_t now_ms)
{
    if (status->has_datum) {
        table->by_id[status->vehicle_id] =
            (struct datum_estimate){ true, !status->landed, status->datum_altitude_m, now_ms };
    } else if (status->landed) {
        datum_forget(table, status->vehicle_id);
    }
}

void datum_forget(struct datum_table *table, uint32_t id)
{
    table->by_id[id].is_known = false;
}

static bool counts(const struct datum_estimate *estimate, enum datum_purpose purpose,
                   int64_t now_ms)
{
    int64_t silent_ms = estimate->is_flying ? STILL_FLYING_MS : STILL_PARKED_MS;

    return estimate->is_known &&
           now_ms - estimate->heard_ms < (purpose == DATUM_FOR_FLIGHT ? RECENT_MS : silent_ms);
}

uint64_t datum_flying_vehicles(const struct datum_table *table, enum datum_purpose purpose,
                               int64_t now_ms)
{
    uint64_t flying = 0;

    for (uint32_t id = 1; id <= FLEET_MAX_VEHICLES; id++) {
        const struct datum_estimate *estimate = &table->by_id[id];
        flying |= (uint64_t)(estimate->is_flying && counts(estimate, purpose, now_ms)) << id;
    }
    return flying;
}

struct votes {
    double altitudes_m[FLEET_MAX_VEHICLES]; /* in rising order */
    size_t count;
};

static void add_vote(struct votes *votes, double altitude_m)
{
    size_t i = votes->count++;

    for (; i > 0 && votes->altitudes_m[i - 1] > altitude_m; i--) {
        votes->altitudes_m[i] = votes->altitudes_m[i - 1];
    }
    votes->altitudes_m[i] = altitude_m;
}

/* A flying vehicle is corrected before it drifts far from a parked vehicle. So a parked vehicle
 * that is far from every flying vehicle was set down that way, and it has no vote. Otherwise a
 * vehicle that is switched on in the wrong place could pull the flying ones out of their layers. */
static struct votes gather_votes(const struct datum_table *table, double limit_m,
                                 enum datum_purpose purpose, int64_t now_ms)
{
    const struct datum_estimate *end = table->by_id + FLEET_MAX_VEHICLES + 1;
    double reach_m = limit_m + 2 * MARGIN_REACTION_DRIFT_M;
    struct votes votes = { .count = 0 };

    for (const struct datum_estimate *each = table->by_id + 1; each < end; each++) {
        if (each->is_flying && counts(each, purpose, now_ms)) {
            add_vote(&votes, each->altitude_m);
        }
    }
    double lowest_m = votes.count ? votes.altitudes_m[0] - reach_m : -INFINITY;
    double highest_m = votes.count ? votes.altitudes_m[votes.count - 1] + reach_m : INFINITY;
    for (const struct datum_estimate *each = table->by_id + 1; each < end; each++) {
        if (!each->is_flying && counts(each, purpose, now_ms) && each->altitude_m >= lowest_m &&
            each->altitude_m <= highest_m) {
            add_vote(&votes, each->altitude_m);
        }
    }
    return votes;
}

/* The agreeing group grows outwards from the median, nearest first, for as long as it can. An
 * estimate within half the limit of the median is never the one at fault, so the band always
 * reaches that far. A sound vehicle then has room to spare when another drifts to the opposite
 * edge. */
struct datum_band datum_find_band(const struct datum_table *table,
                                  const struct flight_limits *limits, enum datum_purpose purpose,
                                  int64_t now_ms)
{
    double limit_m = MARGIN_DISAGREEMENT_M(limits->layer_spacing_m);
    const struct votes votes = gather_votes(table, limit_m, purpose, now_ms);
    const double *sorted_m = votes.altitudes_m;

    if (votes.count == 0) {
        return (struct datum_band){ 0 };
    }
    size_t low = (votes.count - 1) / 2;
    size_t high = votes.count / 2;
    double median_m = (sorted_m[low] + sorted_m[high]) / 2;
    struct datum_band band = { votes.count, median_m - limit_m / 2, median_m + limit_m / 2,
                               .lacks_majority = sorted_m[high] - sorted_m[low] > limit_m };

    for (bool grows = true; grows;) {
        bool fits_below = low > 0 && sorted_m[high] - sorted_m[low - 1] <= limit_m;
        bool fits_above = high + 1 < votes.count && sorted_m[high + 1] - sorted_m[low] <= limit_m;
        if (fits_below &&
            (!fits_above || median_m - sorted_m[low - 1] <= sorted_m[high + 1] - median_m)) {
            low--;
        } else if (fits_above) {
            high++;
        }
        grows = fits_below || fits_above;
    }
    band.low_m = fmin(band.low_m, sorted_m[high] - limit_m);
    band.high_m = fmax(band.high_m, sorted_m[low] + limit_m);
    return band;
}

double datum_excess_m(const struct datum_band *band, double altitude_m)
{
    return band->vote_count ? altitude_m - fmin(fmax(altitude_m, band->low_m), band->high_m) : 0;
}

double datum_middle_m(const struct datum_band *band)
{
    return (band->low_m + band->high_m) / 2;
}
