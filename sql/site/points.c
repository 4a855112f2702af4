#include "sql/site/points.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "sql/db/query.h"
#include "sql/db/slices.h"
#include "sql/site/editions.h"

#define VALUES_OF(point)                                                                           \
    db_optional((point)->id), db_text((point)->name), db_real((point)->place.latitude_deg),        \
        db_real((point)->place.longitude_deg),                                                     \
        db_real((point)->height_m ? (point)->height_m : NAN),                                      \
        db_real((point)->height_above_ground_m ? (point)->height_above_ground_m : NAN)

/* Each new point is compared with every stored point at the same position, so their number is
 * limited. */
enum { MAX_POINTS_AT_ONE_PLACE = 100 };

/* In these, ?7 is the edition. */
static const char FIND_BY_ID[] =
    "SELECT id, name, TRUE FROM edition_point WHERE edition = ?7 AND id = ?1";
static const char FIND_BY_PLACE[] =
    "SELECT id, name, name = coalesce(?2, name)"
    "   AND (coalesce(?5, ?6) ISNULL OR (height, height_above_ground) IS (?5, ?6))"
    " FROM edition_point INDEXED BY point_by_place"
    " WHERE edition = ?7 AND latitude = ?3 AND longitude = ?4";
/* Either kind of height replaces the other. ?8 says that no height replaces the stored one too. */
#define CHANGED_VALUES                                                                             \
    "(?2, ?3, ?4, iif(?8 OR ?6 NOTNULL, ?5, coalesce(?5, height)),"                                \
    " iif(?8 OR ?5 NOTNULL, ?6, coalesce(?6, height_above_ground)))"
static const char CHANGE[] =
    "UPDATE edition_point SET (name, latitude, longitude, height, height_above_ground)"
    "   = " CHANGED_VALUES " WHERE edition = ?7 AND id = ?1"
    " AND (name, latitude, longitude, height, height_above_ground) IS NOT " CHANGED_VALUES;
static const char ADD[] = "INSERT INTO edition_point (id, name, latitude, longitude, height, "
                          "height_above_ground, edition)"
                          " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)";

struct storing {
    struct db *db;
    struct site *site;
    struct points_draft *into; /* a draft, or the current edition */
    size_t steps;
};

/* Looks for the stored point that matches, and copies its id. A point without a name gets the
 * stored name. */
static bool find_point(struct db *db, int64_t edition, struct site_point *point, bool *is_found,
                       struct error *err)
{
    struct db_rows rows = db_query(db, point->id ? FIND_BY_ID : FIND_BY_PLACE,
                                   DB_VALUES(VALUES_OF(point), db_integer(edition)));
    int seen = 0;

    for (*is_found = false; !*is_found && db_next(&rows); seen++) {
        *is_found = db_integer_at(&rows, 2);
    }
    if (*is_found) {
        point->id = db_integer_at(&rows, 0);
        point->name = point->name ? point->name : text_format("%s", db_text_at(&rows, 1));
    }
    return db_finish(&rows, err) &&
           (*is_found || seen < MAX_POINTS_AT_ONE_PLACE ||
            SITE_FAIL(err, point->line, "more than %d points are at this one place",
                      MAX_POINTS_AT_ONE_PLACE));
}

/* The id is chosen here instead of by SQLite, so that one INSERT can also use the id as the default
 * name. */
static bool store_point(struct db *db, struct site_point *point, struct points_draft *into,
                        struct error *err)
{
    const struct db_value edition = db_integer(into->edition);
    struct site_changes *changes = &into->changes;
    bool has_id = point->id;
    bool is_found;

    if (!find_point(db, into->edition, point, &is_found, err)) {
        return false;
    }
    if (is_found) {
        bool ok =
            !has_id ||
            db_execute(db, CHANGE,
                       DB_VALUES(VALUES_OF(point), edition, db_integer(changes->is_exact)), err);
        changes->changed += has_id ? db_changes(db) : 0;
        return ok;
    }
    point->id = has_id ? point->id : into->last_id + 1;
    point->name = point->name ? point->name : text_format("%" PRId64, point->id);
    into->last_id = point->id > into->last_id ? point->id : into->last_id;
    changes->added++;
    return (point->id <= ID_MAX ||
            FAIL(err, ERROR_CONFLICT, "no_free_id",
                 "the highest possible id has been used; give the point an id")) &&
           db_execute(db, ADD, DB_VALUES(VALUES_OF(point), edition), err);
}

static bool warn_if_far_from_stored(struct db *db, struct site *site, struct error *err)
{
    struct db_rows rows = db_query(db, "SELECT latitude, longitude FROM point LIMIT 1", NULL);

    if (site->point_count > 0 && db_next(&rows)) {
        const struct geo_point stored = { db_real_at(&rows, 0), db_real_at(&rows, 1) };
        double apart_m = geo_distance_m(stored, site->points->place);
        if (apart_m > SITE_WIDEST_M) {
            site_note(site,
                      "this is %.0f km from the stored points: is it another site, or are latitude "
                      "and longitude swapped?",
                      apart_m / 1000);
        }
    }
    return db_finish(&rows, err);
}

static bool load_last_id(struct db *db, int64_t *last_id, struct error *err)
{
    return db_select_integer(db, "SELECT last_point_id FROM site", NULL, last_id, err);
}

/* The points are gone through twice. Points that have ids are stored first, so that their ids are
 * not given to other points. */
static bool store_next(void *context, bool *is_done, struct error *err)
{
    struct storing *storing = context;
    size_t count = storing->site->point_count;
    struct site_point *point = &storing->site->points[storing->steps % count];
    bool is_its_turn = (storing->steps < count) == (point->id != 0);

    *is_done = ++storing->steps == 2 * count;
    return !is_its_turn || store_point(storing->db, point, storing->into, err);
}

static bool finish_storing(struct db *db, struct site *site, const struct points_draft *stored,
                           struct site_changes *changes, struct error *err)
{
    int64_t count;

    changes->added += stored->changes.added;
    changes->changed += stored->changes.changed;
    if (stored->changes.changed > 0 && !changes->is_exact) {
        site_note(site, "%" PRId64 " points replace stored points with the same ids",
                  stored->changes.changed);
    }
    return db_execute(db, "UPDATE site SET last_point_id = ?",
                      DB_VALUES(db_integer(stored->last_id)), err) &&
           db_select_integer(db, "SELECT count(*) FROM point", NULL, &count, err) &&
           (count <= SITE_MAX_POINTS ||
            FAIL(err, ERROR_TOO_LARGE, "too_many_points",
                 "the site would have %" PRId64 " points, and the limit is %d", count,
                 SITE_MAX_POINTS));
}

bool points_store(struct db *db, struct site *site, struct site_changes *changes, struct error *err)
{
    struct points_draft current = { .changes.is_exact = changes->is_exact };
    struct storing storing = { db, site, .into = &current };

    if (site->point_count == 0) {
        return true;
    }
    bool ok = warn_if_far_from_stored(db, site, err) &&
              editions_edit_current(db, &current.edition, err) &&
              load_last_id(db, &current.last_id, err);
    for (bool is_done = false; ok && !is_done;) {
        ok = store_next(&storing, &is_done, err);
    }
    return ok && finish_storing(db, site, &current, changes, err);
}

static bool check_draft(void *context, struct error *err)
{
    const struct storing *storing = context;

    return editions_check_draft(storing->db, storing->into->edition, err);
}

bool points_prepare(struct db *db, struct site *site, struct points_draft *draft, struct error *err)
{
    struct storing storing = { db, site, .into = draft };

    return editions_begin_draft(db, &draft->edition, err) &&
           load_last_id(db, &draft->last_id, err) && editions_fill_draft(db, draft->edition, err) &&
           (site->point_count == 0 ||
            db_write_in_slices(db, &(struct sliced_job){ check_draft, store_next, &storing }, err));
}

bool points_publish(struct db *db, struct site *site, const struct points_draft *draft,
                    struct site_changes *changes, struct error *err)
{
    return warn_if_far_from_stored(db, site, err) && editions_publish(db, draft->edition, err) &&
           finish_storing(db, site, draft, changes, err);
}

bool points_remove(struct db *db, int64_t id, bool *is_found, struct error *err)
{
    int64_t edition = 0;

    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = id ? editions_edit_current(db, &edition, err) &&
                       db_execute(db, "DELETE FROM edition_point WHERE edition = ? AND id = ?",
                                  DB_VALUES(db_integer(edition), db_integer(id)), err)
                 : editions_begin_draft(db, &edition, err) && editions_publish(db, edition, err);
    *is_found = !id || db_changes(db) > 0;
    ok = db_end(db, ok, err);
    if (ok && !id) {
        editions_sweep(db, edition);
    }
    return ok;
}

bool points_load(struct db *db, int64_t id, struct site *site, struct error *err)
{
    struct db_rows rows = db_query(db,
                                   "SELECT id, name, latitude, longitude, coalesce(height, 0),"
                                   " coalesce(height_above_ground, 0)"
                                   " FROM point WHERE id BETWEEN ?1 AND iif(?1, ?1, 1 << 62)",
                                   DB_VALUES(db_integer(id)));
    bool ok = true;

    while (ok && db_next(&rows)) {
        const struct site_point point = { db_integer_at(&rows, 0),
                                          (char *)db_text_at(&rows, 1),
                                          { db_real_at(&rows, 2), db_real_at(&rows, 3) },
                                          .height_m = db_real_at(&rows, 4),
                                          .height_above_ground_m = db_real_at(&rows, 5) };
        ok = site_add_point(site, &point, err);
    }
    return db_finish(&rows, err) && ok;
}

#define SELECT_POINTS(condition)                                                                   \
    "SELECT id AS pointId, name, point.latitude, point.longitude, point.height,"                   \
    " height_above_ground AS heightAboveGround, time AS 'last.time',"                              \
    " max(?2 - time, 0) / 1000.0 AS 'last.age', magnitude AS 'last.magnitude',"                    \
    " value AS 'last.value', unit AS 'last.unit', mission_id AS 'last.missionId',"                 \
    " drone_id AS 'last.droneId'"                                                                  \
    " FROM point LEFT JOIN measurement ON (mission_id, point_id, time, sequence) = ("              \
    "   SELECT mission_id, point_id, time, sequence FROM visit"                                    \
    "   WHERE (point_id, latitude, longitude) = (point.id, point.latitude, point.longitude)"       \
    "     AND " condition " ORDER BY time DESC, sequence LIMIT 1)"

#define PAGE_OF_POINTS " WHERE id > ?1 ORDER BY id LIMIT ?3"

json_t *points_list(struct db *db, int64_t after_id, int64_t limit, const char *magnitude,
                    int64_t now_ms, struct error *err)
{
    return db_select_json(
        db,
        magnitude ? SELECT_POINTS("magnitude = ?4") PAGE_OF_POINTS
                  : SELECT_POINTS("is_first = 1 AND ?4 ISNULL") PAGE_OF_POINTS,
        DB_VALUES(db_integer(after_id), db_integer(now_ms), db_integer(limit), db_text(magnitude)),
        err);
}

json_t *points_get(struct db *db, int64_t id, int64_t now_ms, struct error *err)
{
    json_t *rows = db_select_json(db, SELECT_POINTS("is_first = 1") " WHERE id = ?1",
                                  DB_VALUES(db_integer(id), db_integer(now_ms)), err);
    json_t *point = json_incref(json_array_get(rows, 0));

    if (rows && !point) {
        error_set(err, ERROR_NOT_FOUND, "unknown_point", "there is no point %" PRId64, id);
    }
    json_decref(rows);
    return point;
}

bool points_remove_unchanged(struct db *db, const struct site *site, struct error *err)
{
    int64_t edition = 0;

    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = editions_edit_current(db, &edition, err);
    for (const struct site_point *point = site->points;
         ok && point < site->points + site->point_count; point++) {
        ok = db_execute(
            db,
            "DELETE FROM edition_point"
            " WHERE (id, name, latitude, longitude, height, height_above_ground, edition)"
            " IS (?, ?, ?, ?, ?, ?, ?)",
            DB_VALUES(VALUES_OF(point), db_integer(edition)), err);
    }
    return db_end(db, ok, err);
}
