/* Builds the snapshot of the fleet and of one open mission that a policy is given. */
#pragma once

#include "ground/assign/point_survey.h"
#include "ground/assign/policy/plan.h"
#include "ground/checks/availability.h"
#include "ground/checks/battery.h"
#include "ground/missions/progress.h"

struct fleet_snapshot_sources {
    const struct fleet_state *fleet;
    const struct site_zones *zones;
    const struct point_survey *survey;
    const struct battery *battery;
    const struct progress *progress;
};

/* Fills in everything but the policy and its bundle. The caller releases the request. */
struct plan_request fleet_snapshot_take(const struct fleet_snapshot_sources *sources,
                                        const struct plan *latest_plan);
