/* Prepares the sky of `bandada sim`, which the simulated sensors and GET /sky read. */
#pragma once

#include "core/base/buffer.h"
#include "core/site/site.h"
#include "core/sky/sky.h"

struct sim_sky {
    const char *path; /* NULL for the built-in clouds */
    const char *magnitude;
    const char *unit;
    struct buffer text;
    int64_t start_ms;
    size_t column_count;
};

/* Reads the file. Call this before the working directory changes, because `path` may be
 * relative. */
bool sim_sky_read(struct sim_sky *sky, struct error *err);

/* Writes SKY_FILE. */
bool sim_sky_start(struct sim_sky *sky, const struct site *site, uint64_t seed, int64_t now_ms,
                   struct error *err);

void sim_sky_announce(const struct sim_sky *sky);
