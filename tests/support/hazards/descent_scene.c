#include "tests/support/hazards/descent_scene.h"

#include <stdio.h>

#include "tests/support/flights.h"

static const double SEPARATION_M = 5;

struct fleet *scene_fleet(const struct scene *scene)
{
    return fleet_new((struct fleet_config){ 2, .faults.loss = 0.1, .wind_m_s = scene->wind_m_s,
                                            .shares_heights = scene->shares_heights,
                                            .point_count = 2, .points = scene->points });
}

int64_t scene_request_both(struct fleet *fleet, const char *terms)
{
    char json[120];

    snprintf(json, sizeof json, "{\"points\": [1, 2], %s}", terms);
    return fleet_request(fleet, json);
}

int64_t scene_send_both(struct fleet *fleet, const char *terms)
{
    int64_t mission_id = scene_request_both(fleet, terms);

    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet_run_until_mode(fleet, 2, "MEASURING");
    fleet_run_for(fleet, 8);
    return mission_id;
}

double scene_level_gap_m(const struct fleet *fleet)
{
    return geo_distance_m(fleet_truth(fleet, 1).place, fleet_truth(fleet, 2).place);
}

void scene_assert_apart_until_down(struct fleet *fleet, uint32_t id)
{
    while (fleet_truth(fleet, id).armed) {
        double rise_m = fleet_truth(fleet, 1).altitude_m - fleet_truth(fleet, 2).altitude_m;
        if (hypot(scene_level_gap_m(fleet), rise_m) < SEPARATION_M) {
            fleet_fail(fleet, "the vehicles are less than 5 m apart");
        }
        fleet_run_until(fleet, fleet->now_ms + 100);
    }
}

void scene_assert_event(struct fleet *fleet, int64_t mission_id, const char *words)
{
    json_t *mission = fleet_finish(fleet, mission_id);

    assert_mentions(mission, words);
    json_decref(mission);
}
