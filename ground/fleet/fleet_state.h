/* The fleet as the ground knows it at one moment: a vehicle for each radio slot, and the time. */
#pragma once

#include "core/base/error.h"
#include "core/mesh/terrain_copy.h"
#include "ground/fleet/config.h"
#include "ground/fleet/fleet_vehicle.h"

/* Written by dispatch/terrain_watch.c. */
struct fleet_terrain {
    struct terrain heights;   /* Above the datum. It has no cells unless limits.has_terrain. */
    struct terrain_copy copy; /* What the vehicles carry; zeroed without terrain. */
    bool is_declared_flat;
    bool is_out_of_date; /* A change of the site waits until every vehicle is down. */

    /* Why no vehicle gets work for now, in words that follow "Vehicle N"; or NULL. This is not a
     * hindrance, because the missions must stay in line while the lift is chosen for them. */
    const char *wait;
    bool calls_fleet_home;
};

struct fleet_state {
    const struct ground_config *config;
    int64_t now_ms;
    struct fleet_vehicle *vehicles; /* In order of id, from 1. */
    size_t vehicle_count;
    struct flight_limits limits; /* The settings, with the lift that is in force. */
    struct fleet_terrain terrain;
};

#define FOR_EACH_VEHICLE(each, fleet)                                                              \
    for (struct fleet_vehicle * (each) = (fleet)->vehicles;                                        \
         (each) < (fleet)->vehicles + (fleet)->vehicle_count; (each)++)

/* The vehicles are zeroed until they are restored. The config must outlive the fleet. */
void fleet_state_init(struct fleet_state *fleet, const struct ground_config *config,
                      int64_t now_ms);

/* A copy for another thread, with the vehicles and the limits. The terrain is left out. */
void fleet_state_copy(struct fleet_state *copy, const struct fleet_state *fleet);
void fleet_state_release(struct fleet_state *fleet);

/* Moves every vehicle's cruise height too. */
void fleet_state_set_lift(struct fleet_state *fleet, int32_t lift_m);

/* Each entry point of the ground calls this first. No other module reads a clock. */
void fleet_state_set_time(struct fleet_state *fleet, int64_t now_ms);

/* Returns NULL if no vehicle of that id has a slot. */
struct fleet_vehicle *fleet_state_find(const struct fleet_state *fleet, int64_t id);

/* Returns NULL, as "unknown_drone", unless the vehicle has a slot and has ever been heard. */
struct fleet_vehicle *fleet_state_find_enrolled(const struct fleet_state *fleet, int64_t id,
                                                struct error *err);

/* Whether any vehicle is flying to that point of that mission. */
bool fleet_state_is_point_taken(const struct fleet_state *fleet, int64_t mission_id,
                                int64_t point_id);

/* These return a bit for each vehicle: those that belong to the mission, and those that were
 * available at the latest decision. A swarm vehicle counts as available even when it cannot be
 * heard, because it is still at work. */
uint64_t fleet_state_members(const struct fleet_state *fleet, int64_t mission_id);
uint64_t fleet_state_available(const struct fleet_state *fleet);
