/* Where a sky trial flies: the site, the pads and settings that `bandada sim` would choose for it,
 * and the true sky. The server's files are only read. */
#pragma once

#include "core/sky/table.h"
#include "ground/sim_setup/sim_settings.h"
#include "ground/sim_setup/sim_site.h"
#include "ground/sky_trial/spec.h"

/* Each may be NULL. */
struct trial_files {
    const char *site; /* replaces the data folder's site */
    const char *sky;  /* replaces the spec's sky */
};

struct trial_scene {
    struct settings settings;
    struct script_folders scripts;
    struct sim_site site;
    struct sky sky;
    struct sky_table table;
    int64_t duration_ms;
    json_t *notes; /* sentences for the user */
};

/* Close the scene even after a failure. */
bool trial_scene_open(struct trial_scene *scene, const struct trial_spec *spec,
                      const struct settings *settings, struct script_folders scripts,
                      struct trial_files files, struct error *err);
void trial_scene_close(struct trial_scene *scene);

/* Returns a new fleet.db in memory that holds only the site, or NULL. */
struct db *trial_scene_new_db(struct trial_scene *scene, struct error *err);
