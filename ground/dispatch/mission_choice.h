/* Goes down the line of missions, and picks those that are to be open in memory: the missions that
 * have vehicles, and the next in line for each vehicle that is left. The rest stay in the database,
 * so a long queue costs one row for each mission. */
#pragma once

#include "ground/assign/active_missions.h"

/* An open mission, as it stood when the choice began. */
struct choice_incumbent {
    int64_t id;
    uint64_t kept;
    bool has_vehicles;
};

struct mission_choice {
    const struct separation *separation;
    struct fleet_state fleet; /* A copy. */
    struct choice_incumbent *incumbents;
    size_t incumbent_count;

    struct chosen_mission *chosen; /* First in line first. */
    size_t chosen_count;
    uint64_t wanted; /* By all the missions that are not open. */
};

/* Copies what the choice needs. */
void mission_choice_begin(struct mission_choice *choice, const struct active_missions *missions);

/* Runs away from the loop. */
bool mission_choice_make(struct mission_choice *choice, struct scheduler *scheduler,
                         struct queued_mission *queue, size_t count, struct db *db,
                         struct error *err);

void mission_choice_release(struct mission_choice *choice);
