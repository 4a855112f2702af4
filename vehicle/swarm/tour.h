/* Works out the flying time and the battery that the vehicle's route needs, and puts the route's
 * points in a better order. A tour is made afresh for each turn of bidding. */
#pragma once

#include "core/flight/performance.h"
#include "vehicle/separation/terrain_guard.h"
#include "vehicle/swarm/auction.h"

struct tour {
    struct auction *auction; /* which has the route */
    struct flight_model model;
    struct terrain_guard terrain;
    struct flight_place start;
    const struct work_space *space; /* round each point */
    double dwell_s;                 /* on the job at each point */
    double dwelt_s;                 /* how long the vehicle has been measuring the first point */
    double usable_pct;              /* of the battery, above the reserve */
    long legs_left; /* how many more legs may be timed in this turn, which bounds its work */
};

struct insertion {
    size_t stop;
    double extra_s;
};

/* Whether the terrain lets this vehicle return from the point, and from all of its space. */
bool tour_can_reach(struct tour *tour, const struct auction_entry *entry);

/* The time until the route's last point has been measured. */
double tour_seconds(struct tour *tour);

/* The time that dropping this stop would save. */
double tour_saving_s(struct tour *tour, size_t stop);

/* Where in the route the point would add the least time. */
struct insertion tour_find_insertion(struct tour *tour, const struct auction_entry *entry);

/* The battery that would be left above the reserve, after flying for `seconds` and then going home
 * from the point `last`. */
double tour_spare_pct(const struct tour *tour, double seconds, const struct auction_entry *last);

/* Tries to shorten the route in two ways: by moving this stop to its best place, and by reversing a
 * run of stops that begins here (2-opt). */
void tour_improve(struct tour *tour, size_t stop);
