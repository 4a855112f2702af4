/* The jobs of bandada-gdal. Each gets the path by which GDAL knows the caller's first file, and the
 * caller's options. It returns its reply, or NULL. The process ends after one job. */
#pragma once

#include "core/base/json.h"

/* Replies {"description"}, which says what kind of file it is. */
void identify_prepare(void);
json_t *identify_run(const char *path, const json_t *options, struct error *err);

/* Takes {"box": [south, west, north, east], "crs", "altitudeUnit"}, each optional. Replies
 * {"terrain", "notes"}, where the terrain is its bytes in Base64. */
json_t *elevation_run(const char *path, const json_t *options, struct error *err);
