/* A site's fence and keep-out areas, both as they were drawn and as they are flown. */
#pragma once

#include "core/base/json.h"
#include "core/geo/simplify/simplify.h"
#include "core/site/site.h"

/* A zeroed struct forbids nothing. The owner releases the outlines. */
struct site_geofence {
    struct outlines outlines;
    struct flown_zones flown;
};

/* Adds the site's pads, and then its points. The caller frees the list. */
void site_want_places(const struct site *site, struct wanted_places *wanted);

/* Returns the flown zones as a list, or JSON's null if they are the site's own areas. */
json_t *site_geofence_to_json(const struct site_geofence *geofence);

/* Notes what has been simplified, and how much ground that costs. */
void site_note_simplification(struct site *with_notes, const struct site_geofence *geofence);

/* Notes the points and pads of `site` that the simplification forbids, or that are cut off. */
void site_note_losses(struct site *with_notes, const struct site *site,
                      const struct site_geofence *geofence);
