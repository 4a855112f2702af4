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

/* These take {"crs"}, and reply with "notes", a list of {"text"}. The first replies with
 * "features", the text of a list of GeoJSON features. The second reads a file of doubles, x and
 * then y, and replies with "degrees", a list of longitude and then latitude, which are null for no
 * place. */
void features_prepare(void);
json_t *features_run(const char *path, const json_t *options, struct error *err);
json_t *places_run(const char *path, const json_t *options, struct error *err);

/* Replies {"sheets":[{"name","text"}]}, where the text is CSV. */
json_t *sheets_run(const char *path, const json_t *options, struct error *err);
