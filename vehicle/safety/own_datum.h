/* This vehicle's estimate of the datum's altitude: its GPS altitude minus its height, smoothed. See
 * core/flight/datum.h. */
#pragma once

#include "vehicle/autopilot/autopilot.h"

struct own_datum {
    double altitude_m;
    double take_off_m; /* the estimate at take-off, or at a restart in the air */
    bool has_lifted;   /* the aircraft has left the ground since it was armed */
    int64_t sampled_ms;
    int64_t jumped_ms; /* since when the samples have been far from the estimate, or 0 */
};

void own_datum_init(struct own_datum *datum);

/* Call twice a second. A poor GPS altitude is left out. */
void own_datum_sample(struct own_datum *datum, const struct autopilot *autopilot, bool is_poor,
                      int64_t now_ms);

bool own_datum_is_known(const struct own_datum *datum, int64_t now_ms);

/* Whether the two sensors have parted suddenly in flight, and stayed apart. */
bool own_datum_has_jumped(const struct own_datum *datum, int64_t now_ms);
