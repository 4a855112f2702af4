/* Sends the terrain's copy to the vehicles that ask for it, in the spare bytes of the ground's
 * slot. */
#pragma once

#include "core/mesh/node.h"
#include "core/mesh/terrain_copy.h"
#include "core/script/transfer.h"

struct terrain_sender {
    const struct terrain_copy *copy;

    struct script_upload uploads[MESH_MAX_SLOTS]; /* By vehicle id, as is the next field. */
    int64_t asked_ms[MESH_MAX_SLOTS];
    size_t last_served_id;
};

void terrain_sender_hear(struct terrain_sender *sender, const struct mesh_status *status,
                         int64_t now_ms);

/* Sends as much as fits in what is left of the turn. */
void terrain_sender_send(struct terrain_sender *sender, struct mesh_node *node, int64_t now_ms);
