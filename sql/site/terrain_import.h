/* Imports an elevation model: cuts it to the stored site, and stores the result. The API and the
 * command line both call this. */
#pragma once

#include "core/gdal/elevation_model.h"
#include "sql/db/db.h"

/* A site that has no elevation gets one from the model. No lock is held while the file is read.
 * Returns {"dryRun", "terrain", "elevation", "notes"} as a new reference. */
json_t *terrain_import(struct db *db, const struct elevation_model *model, bool is_dry_run,
                       struct error *err);
