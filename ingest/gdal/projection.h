/* Coordinate systems. Coordinates are always in the order x, y: east or longitude first. */
#pragma once

#include <ogr_srs_api.h>

#include "core/base/error.h"

/* Opens PROJ's database, which the sandbox would not allow later. */
bool projection_prepare(struct error *err);

/* Takes "EPSG:N" and nothing else, since GDAL's other forms can name files and addresses. The
 * caller releases the result. The error is "bad_crs". */
OGRSpatialReferenceH projection_named(const char *name, struct error *err);

/* False for NULL, and for a system that is not tied to the Earth. */
bool projection_is_usable(OGRSpatialReferenceH system);

#define PROJECTION_UNUSED_NOTE "the file names its own projection, so %.20s is not used"

/* The system to use for a file: its `own` if that is usable, or else the user's `name` unless that
 * is "". The caller releases the result. With neither, the error is "crs_needed". */
OGRSpatialReferenceH projection_choose(const char *name, OGRSpatialReferenceH own,
                                       struct error *err);

/* WGS 84 degrees. It lasts as long as the process. */
OGRSpatialReferenceH projection_wgs84(void);
