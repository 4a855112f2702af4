/* Two vehicles with a point each, for the tests in which one of them comes down unbidden. */
#pragma once

#include "tests/support/fleet.h"

/* Pad 1 is at the origin, and pad 2 is 20 m east of it. */
struct scene {
    struct geo_offset points[2]; /* for vehicle 1 and for vehicle 2 */
    struct geo_offset wind_m_s;
    bool shares_heights;
};

#define SCENE_IN_ORDER "\"policy\": \"first-free\", \"dwell\": 100"

struct fleet *scene_fleet(const struct scene *scene);

/* Both return the mission's id, the second once each vehicle is measuring at its own point. */
int64_t scene_request_both(struct fleet *fleet, const char *terms);
int64_t scene_send_both(struct fleet *fleet, const char *terms);

double scene_level_gap_m(const struct fleet *fleet);

/* Runs until that vehicle is down. It allows none of the seeded fleet's excuses. */
void scene_assert_apart_until_down(struct fleet *fleet, uint32_t id);

/* Runs until the mission has ended, and fails unless its events contain the words. */
void scene_assert_event(struct fleet *fleet, int64_t mission_id, const char *words);
