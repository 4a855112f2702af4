/* Stores and loads the zones that are flown. Simplified zones depend on the points and pads of the
 * moment when they were made, so they are stored: every program then flies the same zones, and an
 * edit of a point does not move them. */
#pragma once

#include "core/site/geofence.h"
#include "sql/db/db.h"

/* Release the outlines even after a failure. */
bool geofence_load(struct db *db, struct site_geofence *geofence, struct error *err);
bool geofence_load_zones(struct db *db, struct zones *zones, struct error *err);

/* Call this in a transaction that has changed the fence or a keep-out area. Fails if no zones can
 * be flown, or if they would forbid the pad of a vehicle that is flying. */
bool geofence_renew(struct db *db, struct site_geofence *geofence, struct error *err);

/* Call this in a transaction that has stored only the points and pads in `stored`. If the zones are
 * simplified, and lose some of those, better zones replace them, unless a vehicle is flying. */
bool geofence_make_room(struct db *db, struct site *stored, struct site_geofence *geofence,
                        struct error *err);

/* Counts the vehicles for which a change to the site may have to wait. */
bool geofence_count_flying(struct db *db, int64_t *count, struct error *err);
