/* Brings every vehicle's scripts up to date, in the spare bytes of the ground's slot, and keeps
 * work from a vehicle until it has the text that the work needs. */
#pragma once

#include "core/mission/open_mission.h"
#include "core/script/transfer.h"
#include "ground/record/journal.h"
#include "ground/scripts/script_library.h"

/* Comparing two editions is too slow to do at every decision. */
struct script_verdict {
    uint32_t held_label;
    uint32_t current_label;
    char protocols[SCRIPT_MAX_NAME + sizeof " wait land bid"];
    bool is_enough;
};

struct script_receiver {
    struct script_verdict verdict;
    struct script_upload upload;
    int64_t asked_ms;        /* When a status last had a request. */
    int64_t progress_ms;     /* When it last had the current scripts, or came nearer to that. */
    int64_t told_mission_id; /* An event of this mission has said why the vehicle has no work. */
};

struct script_sender {
    const struct fleet_state *fleet;
    struct journal *journal;
    const struct script_library *library;

    struct script_receiver receivers[MESH_MAX_SLOTS]; /* By vehicle id. */
    size_t next_index;                                /* Into the fleet's vehicles. */
    bool has_just_offered;
};

/* Call this before the vehicle takes the status. */
void script_sender_hear(struct script_sender *sender, struct fleet_vehicle *vehicle,
                        const struct mesh_status *status);

/* Sends as much as fits in what is left of the turn. */
void script_sender_send(struct script_sender *sender, struct mesh_node *node);

/* Whether the vehicle has the current text of all that the mission's work needs. */
bool script_sender_has_delivered(struct script_sender *sender, const struct fleet_vehicle *vehicle,
                                 const struct open_mission *mission, bool is_swarm);

/* Call this just before giving a vehicle work of the mission. Returns false if the vehicle must
 * wait for a script, and has that shown. */
bool script_sender_admit(struct script_sender *sender, struct fleet_vehicle *vehicle,
                         const struct open_mission *mission, bool is_swarm);
