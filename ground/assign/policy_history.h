/* Keeps what a mission's policy knows of the past: its world.memory, and the readings for
 * world.readings. A policy's process cannot use the database, so both are read before it starts. */
#pragma once

#include "core/mission/open_mission.h"
#include "ground/assign/policy/plan.h"
#include "ground/record/store.h"

struct policy_history {
    const struct fleet_state *fleet;
    struct store *store;
    const struct open_mission *mission;

    bool is_reading;
    int64_t mission_id; /* The mission whose memory has been read, or 0. */
    char *memory;
    bool has_readings; /* They have just been read, and have not been put in a request. */
    struct recent_reading *readings;
    size_t reading_count;
};

/* Returns true if everything that the script needs has been read. Otherwise it has the store read
 * that, so call it again later. Readings are read only for a script that mentions them. */
bool policy_history_prepare(struct policy_history *history, const json_t *bundle);

/* Call this when what was read is not needed. */
void policy_history_discard(struct policy_history *history);

/* Lends the memory and the readings to the request, until the store next finishes a job. */
void policy_history_fill(struct policy_history *history, struct plan_request *request);

/* Takes the memory of a plan that has not failed, and has it stored if it has changed. */
void policy_history_remember(struct policy_history *history, const struct plan *plan);

/* Forgets everything, so that it is read again if it is needed. */
void policy_history_release(struct policy_history *history);
