/* The ground of a dry run: the real ground runtime, with its stores in memory and no broker. */
#pragma once

#include "ground/dry_run/job_queue.h"
#include "ground/dry_run/scene.h"
#include "ground/ground.h"

struct dry_station {
    struct ground *ground;
    struct job_queue jobs;
    char *command_log;

    bool is_answer_due;
    int64_t mission_id; /* 0 if the request was refused */
    struct error refusal;
};

/* The station must not move. Close it even after a failure. */
bool dry_station_open(struct dry_station *station, const struct dry_run_spec *spec,
                      const struct scene *scene, struct script_folders scripts,
                      struct mesh_config mesh, int64_t now_ms, struct error *err);
void dry_station_close(struct dry_station *station);

/* Call after any datagram, and at ground_wake_ms. */
void dry_station_step(struct dry_station *station, int64_t now_ms);

/* The answer is in the station once `is_answer_due` is false again. */
void dry_station_request(struct dry_station *station, int64_t now_ms, json_t *request);
