/* A protocol's needs as JSON, as they are stored and served. */
#pragma once

#include "core/base/json.h"
#include "core/equipment/equipment.h"

json_t *needs_to_json(const struct protocol_needs *needs);

/* A key that is left out is not needed. */
bool needs_from_json(json_t *json, struct protocol_needs *needs, struct error *err);
