#include "sql/site/terrain.h"

#include "core/geo/terrain_bytes.h"
#include "sql/db/query.h"

bool terrain_load_status(struct db *db, struct terrain_status *status, struct error *err)
{
    struct db_rows rows = db_query(
        db, "SELECT terrain_revision, EXISTS (SELECT 1 FROM terrain), is_flat FROM site", NULL);

    if (db_next(&rows)) {
        *status = (struct terrain_status){ db_integer_at(&rows, 0), db_integer_at(&rows, 1),
                                           db_integer_at(&rows, 2) };
    }
    return db_finish(&rows, err);
}

bool terrain_load(struct db *db, struct terrain *terrain, struct error *err)
{
    struct db_rows rows = db_query(db, "SELECT grid FROM terrain", NULL);
    bool ok = true;

    *terrain = (struct terrain){ 0 };
    if (db_next(&rows)) {
        size_t length;
        const void *bytes = db_blob_at(&rows, 0, &length);
        ok = terrain_bytes_read(bytes, length, terrain, err);
    }
    return db_finish(&rows, err) && ok;
}

static struct terrain_range range_of(const struct terrain *terrain)
{
    struct terrain_range range = { NAN, NAN };

    for (size_t i = 0; i < terrain->rows * terrain->columns; i++) {
        range.low_m = fmin(range.low_m, terrain->cells[i].low_m);
        range.high_m = fmax(range.high_m, terrain->cells[i].high_m);
    }
    return range;
}

bool terrain_store(struct db *db, const struct terrain *terrain, const char *name,
                   struct error *err)
{
    const struct geo_offset size = { (double)terrain->rows * terrain->cell_m,
                                     (double)terrain->columns * terrain->cell_m };
    struct geo_point south_west = terrain->plane.origin;
    struct geo_point north_east = plane_place(&terrain->plane, size);
    struct terrain_range range = range_of(terrain);
    struct buffer grid = { 0 };

    terrain_bytes_write(terrain, &grid);
    bool ok = db_execute(
        db,
        "INSERT OR REPLACE INTO terrain"
        " VALUES (1, ?, ?, ?, ?, ?, ?, round(?, 2), round(?, 2), ?)",
        DB_VALUES(db_text(name), db_real(south_west.latitude_deg),
                  db_real(south_west.longitude_deg), db_real(north_east.latitude_deg),
                  db_real(north_east.longitude_deg), db_real(terrain->cell_m), db_real(range.low_m),
                  db_real(range.high_m), db_blob(grid.data, grid.length)),
        err);
    buffer_free(&grid);
    return ok;
}

bool terrain_remove(struct db *db, struct error *err)
{
    return db_execute(db, "DELETE FROM terrain", NULL, err) &&
           (db_changes(db) > 0 ||
            FAIL(err, ERROR_NOT_FOUND, "no_terrain", "the site has no elevation model"));
}

bool terrain_declare_flat(struct db *db, bool is_flat, struct error *err)
{
    return db_execute(db,
                      "UPDATE site SET is_flat = ?1"
                      " WHERE NOT ?1 OR NOT EXISTS (SELECT 1 FROM terrain)",
                      DB_VALUES(db_integer(is_flat)), err) &&
           (db_changes(db) > 0 ||
            FAIL(err, ERROR_CONFLICT, "has_terrain",
                 "the site has an elevation model; remove that first if the site is flat"));
}

bool terrain_load_extent(struct db *db, struct extent *extent, struct error *err)
{
    struct db_rows rows = db_query(db, "SELECT south, west, north, east FROM terrain", NULL);

    *extent = (struct extent){ GEO_NOWHERE, GEO_NOWHERE };
    if (db_next(&rows)) {
        *extent = (struct extent){ { db_real_at(&rows, 0), db_real_at(&rows, 1) },
                                   { db_real_at(&rows, 2), db_real_at(&rows, 3) } };
    }
    return db_finish(&rows, err);
}

json_t *terrain_summary(struct db *db, struct error *err)
{
    struct db_rows rows = db_query(
        db,
        "SELECT name, terrain_revision AS revision, south, west, north, east, cell, lowest, highest"
        " FROM terrain, site",
        NULL);
    json_t *summary = db_next(&rows) ? db_row_to_json(&rows) : json_null();

    return json_keep_if(db_finish(&rows, err), summary);
}
