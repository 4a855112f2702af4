/* The part of `bandada import` that loads an elevation model. */
#pragma once

#include "core/gdal/elevation_model.h"

/* Imports the model into the data folder, which must be the working directory, and reports it. */
bool import_terrain(const struct elevation_model *model, bool is_dry_run, struct error *err);
