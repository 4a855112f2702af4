/* The times and the order of the route that a vehicle holds. */
#pragma once

#include "core/flight/performance.h"
#include "vehicle/swarm/points.h"

struct tour {
    struct lots *lots;
    struct flight_model model;
    struct flight_place start;
    double dwell_s;
    double dwelt_s;    /* at the first point, so far */
    double usable_pct; /* of its battery, above the reserve */
    long legs_left;    /* that may be worked out in this turn */
};

struct insertion {
    size_t at;
    double extra_s;
};

/* Until its last point is measured. */
double tour_seconds(struct tour *tour);

/* What it would save by dropping the point at this place in the route. */
double tour_saving_s(struct tour *tour, size_t at);

struct insertion tour_find_insertion(struct tour *tour, const struct lot *lot);

/* What would be left above the reserve after so long, and after going home from that point. */
double tour_spare_pct(const struct tour *tour, double seconds, const struct lot *last);

/* Tries the point at this place in the route elsewhere, and the way on from it backwards. */
void tour_improve(struct tour *tour, size_t at);

const struct lot *tour_lot(const struct tour *tour, size_t at);
