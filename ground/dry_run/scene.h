/* Where a dry run flies: over a copy of the server's site, or over open ground with a sample point,
 * path or area. The server's fleet.db is only read. */
#pragma once

#include "core/geo/terrain.h"
#include "ground/dry_run/spec.h"
#include "sql/db/db.h"

struct scene {
    struct db *db; /* a fleet.db in memory, which holds the site */
    struct geo_point pad;
    double elevation_m;
    struct terrain terrain; /* above sea level; without cells on flat ground */
};

/* `data` is the server's data folder, or NULL. Close the scene even after a failure. */
bool scene_open(struct scene *scene, const struct dry_run_spec *spec, const char *data,
                struct error *err);
void scene_close(struct scene *scene);

/* Adds a "point", a "path" or an "area" near the pad to a mission request. */
void scene_add_sample(const struct scene *scene, const char *sample, json_t *request);
