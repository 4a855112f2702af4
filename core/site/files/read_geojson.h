/* Adds the parts of a GeoJSON file (RFC 7946) to a site. `line` is where the part begins. */
#pragma once

#include "core/base/json.h"
#include "core/site/reading/reading.h"

/* Also accepts a bare geometry. */
bool read_geojson_feature(json_t *part, size_t line, struct site_reading *reading,
                          struct error *err);

bool read_geojson_elevation(json_t *part, size_t line, struct site *site, struct error *err);
