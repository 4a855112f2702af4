/* Prepares the recorded values that simulated sensors read with `bandada sim --sky`. If `path` is
 * NULL, these functions do nothing. */
#pragma once

#include "core/base/buffer.h"
#include "core/config/data_folder.h"
#include "core/site/site.h"

#define SIM_SKY_FILE DATA_RUN "/sky"

struct sim_sky {
    const char *path;
    struct buffer table;
    int64_t start_ms;
    size_t column_count;
};

/* Reads the file. Call this before the working directory changes, because `path` may be
 * relative. */
bool sim_sky_read(struct sim_sky *sky, struct error *err);

/* Writes the file that the vehicles read. */
bool sim_sky_start(struct sim_sky *sky, const struct site *site, int64_t now_ms, struct error *err);

void sim_sky_announce(const struct sim_sky *sky);
