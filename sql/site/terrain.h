/* Stores and loads the site's terrain, and the declaration that a site without one is flat. The
 * terrain's altitudes are above sea level. */
#pragma once

#include "core/base/json.h"
#include "core/geo/terrain.h"
#include "core/site/extent.h"
#include "sql/db/db.h"

struct terrain_status {
    int64_t revision; /* changes whenever a terrain is stored or removed; 0 before the first */
    bool has_terrain;
    bool is_flat; /* never together with has_terrain */
};

/* Reads one short row, so it is cheap enough to poll. */
bool terrain_load_status(struct db *db, struct terrain_status *status, struct error *err);

/* Gives a zeroed terrain if the site has none. The caller frees the terrain. */
bool terrain_load(struct db *db, struct terrain *terrain, struct error *err);

/* Replaces the terrain, and withdraws the declaration that the site is flat. `name` is the name of
 * the elevation model's file. The site's elevation is left as it is. */
bool terrain_store(struct db *db, const struct terrain *terrain, const char *name,
                   struct error *err);

/* Fails as "no_terrain" if there is none. */
bool terrain_remove(struct db *db, struct error *err);

/* Fails as "has_terrain" if a site with a terrain is declared flat. */
bool terrain_declare_flat(struct db *db, bool is_flat, struct error *err);

/* Gives the terrain's outer corners, or GEO_NOWHERE, without loading its cells. */
bool terrain_load_extent(struct db *db, struct extent *extent, struct error *err);

/* Returns {"name", "revision", "south", "west", "north", "east", "cell", "lowest", "highest"} as a
 * new reference, or a JSON null if the site has no terrain. */
json_t *terrain_summary(struct db *db, struct error *err);
