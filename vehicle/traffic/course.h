/* What steering has decided: where the vehicle is going, by which leg, and where the autopilot has
 * been sent. steering.c owns and writes the course, and advance.c reads it. */
#pragma once

#include "vehicle/separation/separation.h"

/* A straight flight that starts and ends at rest. */
struct leg {
    bool is_set;
    struct geo_point end;
    uint32_t priority;
    uint32_t makes_way_for; /* the id of the vehicle that this leg steps aside for, or 0 */
    bool is_escape;         /* from under a descending vehicle */
    bool is_flying_on;      /* the escape goes on along the line of an ordinary leg */
    double escape_height_m;
    bool is_work; /* it is a leg of a guided path, at the goal's height and speed */
};

/* The position that the autopilot flies to in guided mode. It is always inside the held claim. */
struct setpoint {
    struct geo_point place;
    double height_m;
};

struct course {
    struct goal goal;
    uint32_t priority;
    double crossing_m;      /* the height at which to cross the site */
    double highest_m;       /* the ceiling over the leg's ground; INFINITY without terrain */
    double longest_claim_m; /* that the radio's range allows */
    struct leg leg;
    struct setpoint setpoint;
};
