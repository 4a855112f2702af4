/* Tracks which drones are online. This is kept in memory, because a stored sample does not show
 * whether its drone is still sending. */
#pragma once

#include "core/base/json.h"

/* A zeroed presence is empty. */
struct presence {
    void *drones; /* a tsearch tree */
};

void presence_note(struct presence *presence, int64_t drone_id, int64_t time_ms);

/* Returns the ids of the drones heard in the last ten seconds, in ascending order, as a new
 * reference. */
json_t *presence_list(const struct presence *presence, int64_t now_ms);

void presence_free(struct presence *presence);
