/* The ground's terrain and lift on board. This module fetches the terrain's copy by radio, and
 * brings the copy and the lift into force while the vehicle is landed. It saves both, so that they
 * survive a restart in the air. */
#pragma once

#include "core/mesh/terrain_copy.h"
#include "core/script/transfer.h"
#include "vehicle/autopilot/autopilot.h"
#include "vehicle/common/repeated_job.h"

struct received_terrain {
    struct vehicle_config *config; /* its limits and its terrain are those in force */
    struct autopilot *autopilot;

    struct terrain_copy copy;
    bool has_landed;    /* since this program started */
    bool is_restoring;  /* the terrain is gone, but the autopilot may still have its heights */
    double own_fence_m; /* the user's ceiling in the autopilot; 0 for none, and NAN until noted */

    bool has_heard_beacon;
    struct mesh_terrain announced;
    struct download_text download;
    struct terrain_copy arrived; /* the announced copy, until it can come into force */

    struct repeated_job saving;
    char *being_saved; /* this and the next field belong to the job while the job runs */
    bool was_saved;
    bool is_unsaved;
    int64_t retry_ms;
};

/* Brings what an earlier run saved into force. Call it before the autopilot is initialised. */
void received_terrain_open(struct received_terrain *received, struct vehicle_config *config,
                           struct autopilot *autopilot);
void received_terrain_release(struct received_terrain *received);

void received_terrain_hear_beacon(struct received_terrain *received,
                                  const struct mesh_beacon *beacon);
void received_terrain_hear_part(struct received_terrain *received,
                                const struct mesh_script_part *part);

/* Call at every step, and after a beacon. Returns true if the vehicle's heights have changed. */
bool received_terrain_tend(struct received_terrain *received, int64_t now_ms);

struct mesh_terrain received_terrain_in_force(const struct received_terrain *received);
struct mesh_script_request received_terrain_request(const struct received_terrain *received);

/* Whether what the ground has announced is in force, and is on the disk. */
bool received_terrain_allows_take_off(const struct received_terrain *received);
