#include "ground/terrain/site_terrain.h"

#include "sql/site/terrain.h"

bool site_terrain_is_same_version(struct site_terrain_version a, struct site_terrain_version b)
{
    return a.revision == b.revision && a.datum_m == b.datum_m;
}

bool site_terrain_read(struct site_terrain *terrain, const struct flight_limits *limits,
                       double elevation_m, struct db *db, struct error *err)
{
    struct site_terrain_version version = { 0 };
    struct terrain_status status;

    if (!terrain_load_status(db, &status, err)) {
        return false;
    }
    /* A site that has lost its elevation has its datum at sea level. The check of each vehicle's
     * pad-height then says what is wrong. */
    if (status.has_terrain) {
        version.revision = status.revision;
        version.datum_m = isnan(elevation_m) ? 0 : elevation_m;
    }
    terrain->is_declared_flat = status.is_flat;
    terrain->is_loaded = !site_terrain_is_same_version(version, terrain->version);
    terrain->version = version;
    if (!terrain->is_loaded || !status.has_terrain) {
        return true;
    }
    if (!terrain_load(db, &terrain->heights, err)) {
        return false;
    }
    terrain_lower(&terrain->heights, version.datum_m);
    terrain_copy_pack(&terrain->copy, &terrain->heights, limits->ground_clearance_m);
    return true;
}

void site_terrain_apply(struct site_terrain *terrain, struct fleet_state *fleet)
{
    terrain_free(&fleet->terrain.heights);
    terrain_copy_free(&fleet->terrain.copy);
    fleet->terrain.heights = terrain->heights;
    fleet->terrain.copy = terrain->copy;
    fleet->limits.has_terrain = terrain->heights.cells != NULL;
    terrain->heights = (struct terrain){ 0 };
    terrain->copy = (struct terrain_copy){ 0 };
    terrain->is_loaded = false;
}

void site_terrain_release(struct site_terrain *terrain)
{
    terrain_free(&terrain->heights);
    terrain_copy_free(&terrain->copy);
}
