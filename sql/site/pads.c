#include "sql/site/pads.h"

#include "sql/db/query.h"

static bool store_pad(struct db *db, const struct site_point *pad, struct site_changes *changes,
                      struct error *err)
{
    const struct db_value *values = DB_VALUES(db_integer(pad->id), db_real(pad->place.latitude_deg),
                                              db_real(pad->place.longitude_deg));
    bool ok = db_execute(db,
                         "UPDATE pad SET (latitude, longitude) = (?2, ?3)"
                         " WHERE id = ?1 AND (latitude, longitude) <> (?2, ?3)",
                         values, err);

    changes->changed += db_changes(db);
    ok = ok && db_execute(db, "INSERT OR IGNORE INTO pad VALUES (?, ?, ?)", values, err);
    changes->added += db_changes(db);
    return ok;
}

bool pads_store(struct db *db, const struct site *site, struct site_changes *changes,
                struct error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < site->pad_count; i++) {
        ok = store_pad(db, &site->pads[i], changes, err);
    }
    return ok;
}

bool pads_load(struct db *db, int64_t id, struct site *site, struct error *err)
{
    struct db_rows rows =
        db_query(db, "SELECT id, latitude, longitude FROM pad WHERE ?1 IN (0, id)",
                 DB_VALUES(db_integer(id)));
    bool ok = true;

    while (ok && db_next(&rows)) {
        const struct site_point pad = { db_integer_at(&rows, 0),
                                        .place = { db_real_at(&rows, 1), db_real_at(&rows, 2) } };
        ok = site_add_pad(site, &pad, err);
    }
    return db_finish(&rows, err) && ok;
}
