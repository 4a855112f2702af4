/* Goes through the open mission's points before a plan is made. It gives up the points that are
 * unreachable, and finds which vehicles and points can be offered. Among zones that takes many
 * routes, so a large mission is surveyed in slices, between which the ground serves its radio. */
#pragma once

#include "ground/checks/availability.h"
#include "ground/missions/progress.h"

enum point_survey_stage { SURVEY_IDLE, SURVEY_PACKS, SURVEY_REACH };

/* Each set of vehicles has a bit for each id. */
struct point_survey {
    const struct fleet_state *fleet;
    const struct availability *availability;
    const struct battery *battery;
    struct progress *progress;

    int64_t mission_id;
    enum point_survey_stage stage;
    size_t points_left; /* In this stage, which goes from the last point to the first. */
    uint64_t on_pads;   /* The vehicles that could get a fresh pack. */
    uint64_t can_fly_some;
    uint64_t would_fly_more; /* With a fresh pack. */
    uint64_t needs_fresh_pack;
    uint64_t offered;
};

/* Does the next slice, and begins a survey if none is under way. Returns true if the survey is then
 * complete. This invalidates pointers to the mission's points, and may close the mission. */
bool point_survey_step(struct point_survey *survey);

bool point_survey_is_under_way(const struct point_survey *survey);
void point_survey_cancel(struct point_survey *survey);

/* Whether the vehicle can be given a point of the open mission. */
bool point_survey_offers_vehicle(const struct point_survey *survey,
                                 const struct fleet_vehicle *vehicle);
