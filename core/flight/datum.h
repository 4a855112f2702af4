/* The cross-check of heights. A vehicle's GPS altitude, minus its height, is its estimate of the
 * datum's altitude. Receivers on one site share most of their error, so two estimates that disagree
 * show a wrong pad-height or a drifting barometer. The ground and the vehicles use the same rule to
 * find the band in which an estimate must lie. */
#pragma once

#include "core/config/fleet_defaults.h"
#include "core/mesh/message.h"

struct datum_estimate {
    bool is_known;
    bool is_flying;
    double altitude_m;
    int64_t heard_ms;
};

struct datum_table {
    struct datum_estimate by_id[FLEET_MAX_VEHICLES + 1];
};

enum datum_purpose {
    DATUM_FOR_FLIGHT, /* counts only recent estimates */
    DATUM_FOR_LAUNCH, /* also counts vehicles that have gone silent, and may still be there */
};

void datum_hear(struct datum_table *table, const struct mesh_status *status, int64_t now_ms);
void datum_forget(struct datum_table *table, uint32_t id);

/* Bit N is set if vehicle N counts for the purpose, and is flying. */
uint64_t datum_flying_vehicles(const struct datum_table *table, enum datum_purpose purpose,
                               int64_t now_ms);

/* Where two estimates disagree, the band leaves out the estimate that is further from the median,
 * or both if there is no majority. */
struct datum_band datum_find_band(const struct datum_table *table,
                                  const struct flight_limits *limits, enum datum_purpose purpose,
                                  int64_t now_ms);

/* How far the estimate is above the band, or below it if negative. 0 in the band, or with no band.
 * A vehicle whose estimate is too high is higher than it believes. */
double datum_excess_m(const struct datum_band *band, double altitude_m);

double datum_middle_m(const struct datum_band *band);
