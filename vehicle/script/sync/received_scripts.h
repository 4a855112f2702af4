/* The scripts that the ground has sent. A new set replaces the old set whole, once all of it has
 * arrived, and is then saved away from the flight loop. Until the ground has sent a set, the
 * vehicle's shipped scripts stand for one. */
#pragma once

#include "core/script/transfer.h"
#include "vehicle/common/config.h"
#include "vehicle/common/repeated_job.h"

struct received_scripts {
    const struct vehicle_config *config;

    /* The set that is in force. `shipped` and `saved` are script sets: the ground's shipped
     * scripts, and the scripts that users have saved on the ground. */
    struct script_hash hash;
    json_t *shipped;
    json_t *saved;

    json_t *catalog;
    json_t *shipped_catalog; /* of the vehicle's own shipped scripts, which need never be sent */
    struct script_download download;

    struct repeated_job saving;
    json_t *being_saved; /* this and the next field belong to the job while the job runs */
    bool was_saved;
    int64_t retry_ms;
    bool is_unsaved;
};

/* `shipped` is the vehicle's shipped script set. */
void received_scripts_open(struct received_scripts *received, const struct vehicle_config *config,
                           const json_t *shipped);
void received_scripts_release(struct received_scripts *received);

/* Both return true if another set has come into force. */
bool received_scripts_hear_offer(struct received_scripts *received,
                                 const struct mesh_script_offer *offer);
bool received_scripts_hear_part(struct received_scripts *received,
                                const struct mesh_script_part *part);

/* Saves a new set, and tries again after a failure. */
void received_scripts_tend(struct received_scripts *received, int64_t now_ms);
