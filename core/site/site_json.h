/* Converts a site's points, pads and areas to and from the JSON of the HTTP API. */
#pragma once

#include "core/base/json.h"
#include "core/site/site.h"

/* These return a new reference. */
json_t *point_to_json(const struct site_point *point);
json_t *pad_to_json(const struct site_point *pad);
json_t *area_to_json(const struct site_area *area);
json_t *site_areas_to_json(const struct site *site);
json_t *site_pads_to_json(const struct site *site);
json_t *site_skips_to_json(const struct site *site);
json_t *site_notes_to_json(const struct site *site);

/* Adds a KIND_POINT, a KIND_PAD or a KIND_AREA. */
bool site_add_json(struct site *site, enum site_kind kind, json_t *described, struct error *err);

/* Returns "pointId", "padId" or "areaId". */
const char *site_id_key(enum site_kind kind);
