/* A whole fleet in one process, on a virtual clock: the real ground, vehicles, mesh and Lua, with
 * simulated autopilots and radio. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/random.h"
#include "ground/ground.h"
#include "tests/unit/scratch.h"
#include "vehicle/sim/copter.h"
#include "vehicle/vehicle.h"

/* Its site has this many points, with ids from 1, in rows of five 60 m apart. */
enum { FLEET_POINT_COUNT = 20 };

struct fleet_config {
    size_t vehicle_count;
    double loss;
    double endurance_s;
    uint64_t seed;
};

struct craft {
    struct fleet *fleet;
    uint32_t id;
    struct geo_point pad;
    struct copter *copter;
    struct vehicle *vehicle;
    struct buffer to_copter;
    struct buffer to_vehicle;
    bool out_of_range;
    bool autopilot_cut_off;
    bool has_no_sensor; /* from its next restart */
    int takeoff_count;
    bool was_flying;
    double lowest_battery_pct;
};

struct fleet {
    struct fleet_config config;
    struct tdma_schedule schedule;
    struct scratch scripts; /* lua/ of every data folder */
    struct random random;
    int64_t now_ms;
    struct db *db;
    struct ground *ground;
    struct craft crafts[FLEET_MAX_VEHICLES];
    struct buffer air; /* datagrams on their way */
    bool broker_is_away;
    int reading_count; /* published on sensor topics */
};

/* Returns once every vehicle is in contact. */
struct fleet *fleet_new(struct fleet_config config);
void fleet_free(struct fleet *fleet);

/* Fails the test if a node speaks outside its slot. */
void fleet_step(struct fleet *fleet);
void fleet_run_for(struct fleet *fleet, int seconds);

void fleet_restart_ground(struct fleet *fleet);
void fleet_restart_vehicle(struct fleet *fleet, uint32_t id);

int64_t fleet_request(struct fleet *fleet, const char *json);

/* Runs until the mission has ended, and returns its report, a new reference. */
json_t *fleet_finish(struct fleet *fleet, int64_t mission_id);

struct geo_point fleet_point(int64_t id);
struct flight_state fleet_truth(const struct fleet *fleet, uint32_t id);

/* Whether the ground says that the vehicle is in this mode. */
bool fleet_is_in_mode(const struct fleet *fleet, uint32_t id, const char *mode);
void fleet_run_until_mode(struct fleet *fleet, uint32_t id, const char *mode);
