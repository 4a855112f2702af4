#include "sql/site/lookup.h"

#include <stdlib.h>

#include "sql/db/query.h"

json_t *lookup_all_points(struct db *db, int64_t limit, struct error *err)
{
    return db_select_json(db, "SELECT * FROM point ORDER BY id LIMIT ?",
                          DB_VALUES(db_integer(limit)), err);
}

/* Multiples of the golden ratio leave no long gap in a list of ids, and follow no period of a grid.
 */
json_t *lookup_scattered_points(struct db *db, int64_t limit, struct error *err)
{
    return db_select_json(db,
                          "SELECT * FROM (SELECT * FROM point"
                          "   ORDER BY (id & 0x7fffffff) * 2654435769 & 0xffffffff LIMIT ?)"
                          " ORDER BY id",
                          DB_VALUES(db_integer(limit)), err);
}

static json_t *select_listed(struct db *db, const char *sql, const json_t *list, struct error *err)
{
    if (json_array_size(list) == 0) {
        return json_array();
    }
    char *text = json_to_text(list);
    json_t *points = db_select_json(db, sql, DB_VALUES(db_text(text)), err);

    free(text);
    return points;
}

json_t *lookup_points_by_id(struct db *db, const json_t *ids, struct error *err)
{
    return select_listed(db, "SELECT * FROM point WHERE id IN (SELECT value FROM json_each(?))",
                         ids, err);
}

/* Names have no index, so all of them are found in one pass. */
json_t *lookup_points_by_name(struct db *db, const json_t *names, struct error *err)
{
    return select_listed(db,
                         "SELECT *, count(*) AS count FROM point"
                         " WHERE name IN (SELECT value FROM json_each(?)) GROUP BY name",
                         names, err);
}

bool lookup_area_named(struct db *db, const char *name, int64_t *id, struct error *err)
{
    if (!db_select_integer(db, "SELECT iif(count(*) > 1, -1, id) FROM area WHERE name = ?",
                           DB_VALUES(db_text(name)), id, err)) {
        return false;
    }
    if (*id < 0) {
        return FAIL(err, ERROR_INVALID, "ambiguous_name",
                    "several areas are called '%.60s'; give the area's id", name);
    }
    return *id > 0 ||
           FAIL(err, ERROR_NOT_FOUND, "unknown_area", "the site has no area called '%.60s'", name);
}
