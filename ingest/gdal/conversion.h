/* Converts a site file's coordinates to WGS 84 degrees, and watches for a wrong projection. */
#pragma once

#include <ogr_srs_api.h>

#include "core/base/json.h"

struct conversion {
    OGRSpatialReferenceH source;
    OGRCoordinateTransformationH transformation;
    json_t *notes; /* a list of {"text"} */
};

/* The file's `own` system, which may be NULL, comes before the user's `name`, which may be "". */
bool conversion_start(struct conversion *conversion, const char *name, OGRSpatialReferenceH own,
                      json_t *notes, struct error *err);

/* Judges the projection by one of the file's places, as yet unconverted. */
bool conversion_check(const struct conversion *conversion, double x, double y, struct error *err);

void conversion_add_note(json_t *notes, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
