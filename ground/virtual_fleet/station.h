/* The ground of a virtual fleet: the real ground runtime, with its stores in memory and no broker.
 */
#pragma once

#include "ground/ground.h"
#include "ground/virtual_fleet/config.h"
#include "ground/virtual_fleet/job_queue.h"

struct virtual_station {
    struct ground *ground;
    struct virtual_hooks hooks;
    struct job_queue jobs;
    char *command_log;

    bool is_answer_due;
    int64_t mission_id; /* 0 if the request was refused */
    struct error refusal;
};

/* The station must not move. Close it even after a failure. */
bool virtual_station_open(struct virtual_station *station, const struct virtual_config *fleet,
                          struct mesh_config mesh, int64_t now_ms, struct error *err);
void virtual_station_close(struct virtual_station *station);

/* Call after any datagram, and at ground_wake_ms. */
void virtual_station_step(struct virtual_station *station, int64_t now_ms);

/* The answer is in the station once `is_answer_due` is false again. */
void virtual_station_request(struct virtual_station *station, int64_t now_ms, json_t *request);
