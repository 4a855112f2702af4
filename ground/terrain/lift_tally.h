/* Counts what each lift would let the fleet fly, and picks the best lift. */
#pragma once

#include "ground/terrain/flight_ground.h"

/* What counts, from the least to the most. Any gain in a later rank outweighs all earlier ranks. */
enum lift_rank {
    LIFT_RANK_SHARING, /* Each vehicle that could fly a point, which spreads the work. */
    LIFT_RANK_POINT,   /* Each point that a vehicle in service could fly. */
    LIFT_RANK_LEADER,  /* The same, for the work that must not be kept waiting. */
    LIFT_RANK_COUNT
};

/* Each entry is the change in the count from the lift before. A zeroed tally is empty. */
struct lift_tally {
    int32_t steps[2 * FLEET_GREATEST_LIFT_M + 2][LIFT_RANK_COUNT];
};

/* The lifts with which some vehicles could fly one point. The spans may overlap. */
struct point_lifts {
    struct lift_span spans[FLEET_MAX_VEHICLES * FLIGHT_GROUND_SPANS];
    size_t count;
};

/* An empty span is left out. */
void point_lifts_add(struct point_lifts *lifts, struct lift_span span);
bool point_lifts_hold(const struct point_lifts *lifts, int32_t lift_m);

/* Counts one for each lift that is in any of the spans. They are sorted. */
void lift_tally_add(struct lift_tally *tally, enum lift_rank rank, struct point_lifts *lifts);

/* Of the best lifts, this picks the nearest to `preferred_m` that has a little to spare. */
int32_t lift_tally_best(const struct lift_tally *tally, double preferred_m);

/* Whether more points could be flown with the first lift than with the second. */
bool lift_tally_flies_more(const struct lift_tally *tally, int32_t lift_m, int32_t other_m);

/* The lift that puts the layers where they would be if the ground were level with the pads. */
double lift_tally_level_of_pads_m(const struct fleet_state *fleet);
