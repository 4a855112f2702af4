/* The parts of the two JSON formats, each with the line on which it begins. */
#pragma once

#include "core/base/json.h"
#include "core/site/site.h"

typedef bool json_part_reader(json_t *part, size_t line, struct site *site, struct error *err);

/* read_geojson.c. The first takes a bare geometry too. */
json_part_reader geojson_read_feature, geojson_read_crs, geojson_read_elevation;

/* read_plan.c */
json_part_reader plan_read_item, plan_read_home, plan_read_fence, plan_read_rally_points;
