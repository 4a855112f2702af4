/* Searches for the routes that finish soonest, by "ruin and recreate" with simulated annealing.
 * Each step removes a few strings of nearby points from their routes, reinserts each point where it
 * costs least, and keeps the result unless it is much worse. The policy chooses the number of
 * steps, and how much worse is acceptable. The caller owns the memory. */
#pragma once

#include "core/base/random.h"
#include "core/flight/performance.h"

enum { SEARCH_NEIGHBOURS = 24 };

/* The time of a leg that cannot be flown: large enough to avoid, but finite so that sums work. */
#define SEARCH_UNREACHABLE_S 1e7

struct search_place {
    struct geo_point point;
    struct geo_offset offset;
    double free_radius_m; /* no zone is in the way within this distance */
};

/* A point, or a vehicle's start. A route is a circular list of stops through its vehicle's
 * start. */
struct search_stop {
    struct search_place start;
    struct search_place finish; /* differs from the start if the point has a path */
    double height_m;            /* NAN for the cruise height */
    uint64_t barred_vehicles;   /* the bits of the vehicles that may not go there */
    double dwell_s;
    double deadline_s; /* from now; NAN if there is none */
    int vehicle;       /* -1 while the stop is in no route */
    int previous;
    int next;
    double to_next_s; /* the time from this stop to the next */
    int first_next;   /* in the routes with which the search began */
    int best_next;
    int neighbours[SEARCH_NEIGHBOURS]; /* for a point: the nearest other points, nearest first */
};

struct search_vehicle {
    struct flight_model model;
    uint64_t bit;
    struct geo_offset pad;
    double ready_s;
    double battery_pct;
    double range_s; /* the working time before the vehicle needs a fresh pack */
    double pack_s;  /* the working time that each fresh pack gives */
    double swap_s;  /* the time that each change of pack takes */
    double work_s;
    double cost;            /* the cost of work_s */
    double previous_work_s; /* saved before each step, so that the step can be undone */
    double previous_cost;
};

struct search {
    struct search_stop *stops; /* the points, then the vehicles' starts */
    int point_count;
    struct search_vehicle *vehicles;
    int vehicle_count;
    bool counts_return;
    struct random random;

    int squarings;
    double scale_s;
    double best_s; /* the finishing time of the best routes so far */
    double best_total_s;
    double reserve_pct;
};

/* Call this once the stops and vehicles are filled in. It empties the routes. */
void search_prepare(struct search *search);

/* The time from leaving one stop to leaving a point. */
double search_leg_s(const struct search *search, const struct search_vehicle *vehicle, int from,
                    int point);

/* Does nothing if the point is already in a route, or if the vehicle cannot reach it. */
void search_append(struct search *search, int vehicle, int point);

/* Inserts every point that is in no route. Call this before search_anneal. */
void search_complete(struct search *search);

/* A step that makes the routes worse by `tolerance_s` is kept about one time in three. At a
 * `sharpness` of 1, only the routes' total time counts. The higher the sharpness, the more the
 * longest route dominates. Sharpness is rounded to a power of two. */
void search_anneal(struct search *search, long steps, double tolerance_s, double sharpness);
