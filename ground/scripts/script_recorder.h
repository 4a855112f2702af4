/* Records in each mission the scripts that its vehicles say they have run. A vehicle repeats such a
 * run until the ground has stored it, and sends any text that the ground does not know. */
#pragma once

#include "core/script/transfer.h"
#include "ground/scripts/script_library.h"

/* The run that one vehicle is reporting. */
struct recorded_run {
    uint32_t boot_id;
    struct mesh_script_run run;
    int64_t heard_ms;
    struct script_download download;
    bool is_storing;
    bool is_stored;
    bool is_reply_due;
};

struct script_recorder {
    const struct fleet_state *fleet;
    struct store *store;
    struct script_library *library;

    struct recorded_run runs[MESH_MAX_SLOTS]; /* By vehicle id. */
};

/* Call this after the vehicle has taken its latest status. */
void script_recorder_hear(struct script_recorder *recorder, const struct fleet_vehicle *vehicle);

/* Sends as many replies as fit in what is left of the turn. */
void script_recorder_send(struct script_recorder *recorder, struct mesh_node *node);

void script_recorder_release(struct script_recorder *recorder);
