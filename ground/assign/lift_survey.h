/* Goes through the open missions' points, and finds the lifts with which each could be flown. Large
 * missions are surveyed in slices, between which the ground serves its radio.
 *
 * One piece of work is the leader, whose lift comes first. It is the first ordinary request in
 * line, because such a request ends. Without one, it is the standing point with the oldest value,
 * so that no standing point is passed over for ever. */
#pragma once

#include "ground/assign/active_missions.h"
#include "ground/terrain/lift_tally.h"

struct lift_findings {
    bool has_work;     /* Some point could be flown with some lift. */
    bool can_fly_now;  /* Some point can be flown with the present lift. */
    int64_t leader_id; /* The leader's mission, or 0. */
    bool is_leader_standing;
    bool can_leader_fly_now;
    struct lift_tally tally;
};

struct lift_survey {
    const struct fleet_state *fleet;
    const struct availability *availability;
    const struct active_missions *missions;

    bool is_under_way;
    uint64_t in_service; /* A bit for each such vehicle, when the survey began. */
    size_t place;        /* In the line. */
    int64_t mission_id;  /* At that place. */
    size_t points_left;
    struct point_lifts oldest_lifts; /* These three are of the oldest standing point so far. */
    int64_t oldest_mission_id;
    int64_t oldest_ms;
    struct lift_findings findings;
};

/* A number that changes whenever the work in line or the vehicles in service have changed. */
uint64_t lift_survey_inputs(const struct lift_survey *survey);

uint64_t lift_survey_vehicles_in_service(const struct lift_survey *survey);

void lift_survey_begin(struct lift_survey *survey);

/* Does the next slice. Returns true if the findings are then complete. */
bool lift_survey_step(struct lift_survey *survey);
