#include "sql/site/areas.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/site/site_json.h"
#include "sql/db/query.h"

#define SELECT_AREAS                                                                               \
    "SELECT json_object('areaId', id, 'name', name, 'kind', kind, 'top', top), shape FROM area"

static char *describe_shape(const struct site_area *area)
{
    json_t *described =
        area_to_json(&(struct site_area){ .shape = area->shape, .radius_m = area->radius_m });

    json_object_del(described, "areaId");
    json_object_del(described, "kind");

    char *text = json_to_text(described);
    json_decref(described);
    return text;
}

/* Looks for the stored area that `area` replaces, and copies from it the fields that `area` leaves
 * out. *stored_kind is KIND_UNSAID if there is no such area. */
static bool find_area(struct db *db, struct site_area *area, const char *shape, bool is_exact,
                      enum site_kind *stored_kind, struct error *err)
{
    struct db_rows rows =
        db_query(db,
                 "SELECT id, name, kind, coalesce(top, 0) FROM area WHERE id = ?1 UNION ALL"
                 " SELECT id, name, kind, coalesce(top, 0) FROM area"
                 " WHERE ?1 ISNULL AND shape = ?2 AND name = coalesce(?3, name)",
                 DB_VALUES(db_optional(area->id), db_text(shape), db_text(area->name)));

    bool ok = true;

    *stored_kind = KIND_UNSPECIFIED;
    if (db_next(&rows)) {
        *stored_kind = site_kind_named(db_text_at(&rows, 2));
        ok = is_exact || *stored_kind < KIND_FENCE || !area->name ||
             strcmp(area->name, db_text_at(&rows, 1)) == 0 ||
             FAIL(err, ERROR_CONFLICT, "id_taken",
                  "line %zu: area %" PRId64 " is already the %s '%.60s'; remove that area first, "
                  "or give the new area another id",
                  area->line, area->id, db_text_at(&rows, 2), db_text_at(&rows, 1));
        area->id = db_integer_at(&rows, 0);
        area->name = area->name ? area->name : text_format("%s", db_text_at(&rows, 1));
        area->kind = area->kind ? area->kind : *stored_kind;
        if (!area->top_m && !is_exact && area->kind != KIND_FENCE) {
            area->top_m = db_real_at(&rows, 3);
        }
    }
    return db_finish(&rows, err) && ok;
}

static bool name_after_id(struct db *db, struct site_area *area, struct error *err)
{
    area->name = text_format("%" PRId64, area->id);
    return db_execute(db, "UPDATE area SET name = ? WHERE id = ?",
                      DB_VALUES(db_text(area->name), db_integer(area->id)), err);
}

static char *describe_wound(const struct site_area *area)
{
    const struct site_area wound = { .shape = shape_wound(&area->shape),
                                     .radius_m = area->radius_m };
    char *text = describe_shape(&wound);

    free(wound.shape.corners);
    return text;
}

/* An export may run a ring the other way round. Importing it again must not count as a change,
 * which would stop every vehicle in flight. */
static bool keep_stored_winding(struct db *db, const struct site_area *area, char **shape,
                                struct error *err)
{
    struct site stored = { 0 };
    bool ok = !area->id || areas_load(db, area->id, &stored, err);

    if (ok && stored.area_count > 0) {
        char *before = describe_wound(stored.areas);
        char *after = describe_wound(area);
        if (strcmp(before, after) == 0) {
            free(*shape);
            *shape = describe_shape(stored.areas);
        }
        free(before);
        free(after);
    }
    site_free(&stored);
    return ok;
}

static bool store_area(struct db *db, struct site_area *area, struct site_changes *changes,
                       bool *has_new_fence, struct error *err)
{
    char *shape = describe_shape(area);
    enum site_kind stored_kind = KIND_UNSPECIFIED;
    bool ok = (changes->is_exact || keep_stored_winding(db, area, &shape, err)) &&
              find_area(db, area, shape, changes->is_exact, &stored_kind, err);
    const struct db_value *values =
        DB_VALUES(db_optional(area->id), db_text(area->name ? area->name : ""),
                  db_text(site_kind_name(area->kind)), db_real(area->top_m ? area->top_m : NAN),
                  db_text(shape));

    if (ok && stored_kind) {
        ok = db_execute(db,
                        "UPDATE area SET (name, kind, top, shape) = (?2, ?3, ?4, ?5)"
                        " WHERE id = ?1 AND (name, kind, top, shape) IS NOT (?2, ?3, ?4, ?5)",
                        values, err);
        changes->changed += db_changes(db);
    } else if (ok) {
        ok =
            db_insert_with_id(
                db,
                "INSERT INTO area (id, name, kind, top, shape) VALUES (?, ?, ?, ?, ?) RETURNING id",
                values, "area", &area->id, err) &&
            (area->name || name_after_id(db, area, err));
        changes->added++;
    }
    *has_new_fence |= area->kind == KIND_FENCE && stored_kind != KIND_FENCE;
    free(shape);
    return ok;
}

static bool demote_other_fences(struct db *db, struct site *site, struct error *err)
{
    json_t *kept = json_array();

    for (size_t i = 0; i < site->area_count; i++) {
        if (site->areas[i].kind == KIND_FENCE) {
            json_array_append_new(kept, json_integer(site->areas[i].id));
        }
    }
    if (json_array_size(kept) > 1) {
        site_note(site, "there are %zu fences, and vehicles must stay inside all of them",
                  json_array_size(kept));
    }
    char *list = json_to_text(kept);
    struct db_rows rows = db_query(db,
                                   "UPDATE area SET kind = 'area' WHERE kind = 'fence'"
                                   " AND id NOT IN (SELECT value FROM json_each(?)) RETURNING name",
                                   DB_VALUES(db_text(list)));
    while (db_next(&rows)) {
        site_note(site, "the former fence, '%s', is now a plain area", db_text_at(&rows, 0));
    }
    bool ok = db_finish(&rows, err);
    free(list);
    json_decref(kept);
    return ok;
}

static bool check_size(struct db *db, struct error *err)
{
    int64_t is_within = 0;

    return db_select_integer(
               db,
               "SELECT count(*) <= ?1 AND (SELECT count(*) FROM area, json_tree(shape)"
               "   WHERE key = 'latitude') <= ?2 FROM area",
               DB_VALUES(db_integer(SITE_MAX_AREAS), db_integer(SITE_MAX_CORNERS)), &is_within,
               err) &&
           (is_within || FAIL(err, ERROR_TOO_LARGE, "too_many_areas",
                              "the site would have more than %d areas or %d corners",
                              SITE_MAX_AREAS, SITE_MAX_CORNERS));
}

bool areas_store(struct db *db, struct site *site, struct site_changes *changes, struct error *err)
{
    bool has_new_fence = false;
    bool ok = true;

    for (size_t i = 0; ok && i < site->area_count; i++) {
        ok = !site->areas[i].id || store_area(db, &site->areas[i], changes, &has_new_fence, err);
    }
    for (size_t i = 0; ok && i < site->area_count; i++) {
        ok = site->areas[i].id || store_area(db, &site->areas[i], changes, &has_new_fence, err);
    }
    return ok && (site->area_count == 0 || check_size(db, err)) &&
           (!has_new_fence || demote_other_fences(db, site, err));
}

static bool load(struct db_rows rows, struct site *site, struct error *err)
{
    bool ok = true;

    while (ok && db_next(&rows)) {
        json_t *described = json_loads(db_text_at(&rows, 0), 0, NULL);
        json_object_update_new(described, json_loads(db_text_at(&rows, 1), 0, NULL));
        ok = site_add_json(site, KIND_AREA, described, err);
        json_decref(described);
    }
    return db_finish(&rows, err) && ok;
}

bool areas_load(struct db *db, int64_t id, struct site *site, struct error *err)
{
    return load(db_query(db,
                         SELECT_AREAS " WHERE id BETWEEN ?1 AND iif(?1, ?1, 1 << 62) ORDER BY id",
                         DB_VALUES(db_integer(id))),
                site, err);
}

bool areas_load_outlines(struct db *db, struct outlines *outlines, struct error *err)
{
    struct site site = { 0 };
    bool ok =
        load(db_query(db, SELECT_AREAS " WHERE kind <> 'area' ORDER BY id", NULL), &site, err) &&
        site_outlines(&site, outlines, err);

    site_free(&site);
    return ok;
}

bool areas_revision(struct db *db, int64_t *revision, struct error *err)
{
    return db_select_integer(db, "SELECT revision FROM site", NULL, revision, err);
}
