/* Routes that finish soonest, by ruin and recreate: each step takes a few strings of nearby points
 * out of their routes, puts each back where it costs least, and keeps the result if it is not much
 * worse. How many steps, and how much worse, is for a policy to say. */
#pragma once

#include "core/base/random.h"
#include "core/flight/performance.h"

enum { SEARCH_NEIGHBOURS = 24 };

/* A point, or where a vehicle starts. A route is a ring of these through its vehicle's start. */
struct search_stop {
    struct geo_point point;
    struct geo_offset place;
    double room_m;   /* within which no zone is in the way */
    double height_m; /* NAN for the cruise height */
    double dwell_s;
    int vehicle; /* -1 while it is in no route */
    int previous;
    int next;
    double onward_s; /* the edge to that */
    int best_next;
    int neighbours[SEARCH_NEIGHBOURS]; /* of a point, nearest first */
};

struct search_vehicle {
    struct flight_model model;
    struct geo_offset pad;
    double ready_s;
    double range_s; /* of work before it needs a fresh pack */
    double pack_s;  /* that each of those gives */
    double swap_s;  /* and costs */
    double work_s;
    double cost;        /* of that work */
    double kept_work_s; /* these two from before the present step */
    double kept_cost;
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
    double best_s; /* when the best routes so far are finished */
    double best_total_s;
};

/* Once the places are filled in: empties the routes. */
void search_prepare(struct search *search);

/* Does nothing to a point that is in a route already, or that the vehicle cannot reach. */
void search_append(struct search *search, int vehicle, int point);

/* Puts in the points that are in no route. The steps may follow. */
void search_complete(struct search *search);

/* A step that costs `tolerance_s` is kept about one time in three. At a `sharpness` of 1 only the
 * routes' total time counts, and the higher it is the more the longest does; it is rounded to a
 * power of two. */
void search_anneal(struct search *search, long steps, double tolerance_s, double sharpness);
