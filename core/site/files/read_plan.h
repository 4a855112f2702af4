/* Adds the parts of a QGroundControl .plan file to a site. `line` is where the part begins. */
#pragma once

#include "core/base/json.h"
#include "core/site/site.h"

bool read_plan_item(json_t *part, size_t line, struct site *site, struct error *err);
bool read_plan_home(json_t *part, size_t line, struct site *site, struct error *err);
bool read_plan_fence(json_t *part, size_t line, struct site *site, struct error *err);
bool read_plan_rally_points(json_t *part, size_t line, struct site *site, struct error *err);
