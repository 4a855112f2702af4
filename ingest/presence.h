/* Which drones are speaking now. It is kept in memory: a stored sample says nothing about that. */
#pragma once

#include "core/base/json.h"

/* Zeroed, it is empty. */
struct presence {
    void *drones; /* a tsearch tree */
};

void presence_note(struct presence *presence, int64_t drone_id, int64_t time_ms);

/* The ids of those heard in the last few seconds, as a new list in ascending order. */
json_t *presence_list(const struct presence *presence, int64_t now_ms);

void presence_free(struct presence *presence);
