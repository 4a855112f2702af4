#include "sql/site/site.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/fields.h"
#include "core/base/memory.h"
#include "core/config/fleet_defaults.h"
#include "core/site/grid.h"
#include "core/site/site_json.h"
#include "sql/db/query.h"
#include "sql/site/editions.h"
#include "sql/site/terrain.h"

/* More points than this go through a draft, which is begun again if the site changes meanwhile. */
enum { MAX_POINTS_AT_ONCE = 2000, DRAFT_ATTEMPTS = 3 };

static bool store_elevation(struct db *db, double elevation_m, struct error *err)
{
    return db_execute(db,
                      "UPDATE site SET elevation = ?1"
                      " WHERE ?1 NOTNULL OR NOT EXISTS (SELECT 1 FROM terrain)",
                      DB_VALUES(db_real(elevation_m)), err) &&
           (db_changes(db) > 0 || FAIL(err, ERROR_CONFLICT, "has_terrain",
                                       "a site with an elevation model needs an elevation"));
}

static void note_unreachable(struct site *with_notes, const struct site *site,
                             const struct zones *zones, const struct extent *terrain)
{
    bool has_terrain = geo_is_valid(terrain->south_west);
    size_t outside_count = 0;
    size_t forbidden_count = 0;
    size_t bad_height_count = 0;

    for (size_t i = 0; i < site->point_count; i++) {
        double height_m = site->points[i].height_m;
        forbidden_count +=
            zones_edge_distance_m(zones, site->points[i].place,
                                  height_m ? height_m : FLEET_CEILING_M) < ZONE_MARGIN_M;
        double above_ground_m =
            height_m && !has_terrain ? height_m : site->points[i].height_above_ground_m;
        bad_height_count += above_ground_m && (above_ground_m < FLEET_LOWEST_MEASURING_M ||
                                               above_ground_m > FLEET_CEILING_M);
        outside_count += has_terrain && !extent_contains(terrain, site->points[i].place);
    }
    if (outside_count > 0) {
        site_note(with_notes,
                  "%zu of the points lie beyond the stored part of the elevation model; import the "
                  "model again",
                  outside_count);
    }
    if (forbidden_count > 0) {
        site_note(with_notes, "the fence and keep-out areas forbid %zu of the points",
                  forbidden_count);
    }
    if (bad_height_count > 0) {
        site_note(with_notes,
                  "%zu of the points have heights below %d m, or above the default ceiling of %d m",
                  bad_height_count, FLEET_LOWEST_MEASURING_M, FLEET_CEILING_M);
    }
}

/* `draft` is NULL unless the points have been prepared in a draft. */
static bool store_parts(struct db *db, struct site *site, const struct points_draft *draft,
                        bool is_dry_run, struct site_changes *changes, struct error *err)
{
    int64_t before = 0;
    int64_t after = 0;
    struct site_geofence geofence = { 0 };
    struct extent terrain = { 0 };
    struct site whole = { 0 };

    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = (!draft || editions_check_draft(db, draft->edition, err)) &&
              areas_revision(db, &before, err) && areas_store(db, site, changes, err) &&
              areas_revision(db, &after, err) &&
              (!site->has_elevation || store_elevation(db, site->elevation_m, err)) &&
              (draft ? points_publish(db, site, draft, changes, err)
                     : points_store(db, site, changes, err)) &&
              pads_store(db, site, changes, err) && terrain_load_extent(db, &terrain, err) &&
              (before == after ? geofence_make_room(db, site, &geofence, err)
                               : geofence_renew(db, &geofence, err)) &&
              areas_revision(db, &after, err) &&
              (before == after || site_load(db, true, &whole, err));

    ok = db_end(db, ok && !is_dry_run, err) || (ok && is_dry_run);
    if (ok) {
        note_unreachable(site, before == after ? site : &whole, &geofence.flown.zones, &terrain);
        if (before != after) {
            site_note_simplification(site, &geofence);
        }
        site_note_losses(site, before == after ? site : &whole, &geofence);
    }
    outlines_release(&geofence.outlines);
    site_free(&whole);
    return ok;
}

/* Takes back the ids and names that a failed attempt has filled in. */
static void restore_points(struct site *site, const struct site_point *given)
{
    for (size_t i = 0; i < site->point_count; i++) {
        if (!given[i].name) {
            free(site->points[i].name);
        }
        site->points[i] = given[i];
    }
}

static bool store_through_draft(struct db *db, struct site *site, bool is_dry_run,
                                struct site_changes *changes, struct error *err)
{
    struct site_point *given = memory_new(site->point_count, sizeof *given);
    bool ok = false;

    memcpy(given, site->points, site->point_count * sizeof *given);
    for (int attempt = 0; attempt < DRAFT_ATTEMPTS; attempt++) {
        struct points_draft draft = { .changes.is_exact = changes->is_exact };
        ok = points_prepare(db, site, &draft, err) &&
             store_parts(db, site, &draft, is_dry_run, changes, err);
        editions_sweep(db, draft.edition);
        if (ok || strcmp(err->code, "site_changed") != 0) {
            break;
        }
        restore_points(site, given);
    }
    free(given);
    return ok;
}

bool site_store(struct db *db, struct site *site, bool is_dry_run, struct site_changes *changes,
                struct error *err)
{
    return site->point_count > MAX_POINTS_AT_ONCE
               ? store_through_draft(db, site, is_dry_run, changes, err)
               : store_parts(db, site, NULL, is_dry_run, changes, err);
}

bool site_load_elevation(struct db *db, struct site *site, struct error *err)
{
    struct db_rows rows = db_query(
        db, "SELECT elevation, EXISTS (SELECT 1 FROM terrain) FROM site WHERE elevation NOTNULL",
        NULL);

    site->has_elevation = db_next(&rows);
    site->elevation_m = site->has_elevation ? db_real_at(&rows, 0) : 0;
    site->has_terrain = site->has_elevation && db_integer_at(&rows, 1);
    return db_finish(&rows, err);
}

bool site_load(struct db *db, bool with_points, struct site *site, struct error *err)
{
    return db_begin_reading(db, err) &&
           db_end(db,
                  site_load_elevation(db, site, err) && pads_load(db, 0, site, err) &&
                      areas_load(db, 0, site, err) &&
                      (!with_points || points_load(db, 0, site, err)),
                  err);
}

bool site_version(struct db *db, int64_t *version, struct error *err)
{
    return db_select_integer(db, "PRAGMA data_version", NULL, version, err);
}

json_t *site_summary(struct db *db, struct error *err)
{
    struct site site = { 0 };
    int64_t point_count;
    struct terrain_status status;
    struct site_geofence geofence = { 0 };
    json_t *terrain = terrain_summary(db, err);
    json_t *summary = NULL;

    if (terrain && terrain_load_status(db, &status, err) && site_load(db, false, &site, err) &&
        geofence_load(db, &geofence, err) &&
        db_select_integer(db, "SELECT count(*) FROM point", NULL, &point_count, err)) {
        summary = json_pack("{s:o?, s:I, s:o, s:o, s:b, s:O}", "elevation",
                            site.has_elevation ? json_real(site.elevation_m) : NULL, "pointCount",
                            (json_int_t)point_count, "pads", site_pads_to_json(&site), "areas",
                            site_areas_to_json(&site), "flat", status.is_flat, "terrain", terrain);
        json_attach(summary, "flownZones", site_geofence_to_json(&geofence));
    }
    outlines_release(&geofence.outlines);
    json_decref(terrain);
    site_free(&site);
    return summary;
}

json_t *site_change(struct db *db, json_t *changes, struct error *err)
{
    double elevation_m = NAN;
    bool is_flat = false;
    const struct field fields[] = {
        { "elevation", .real = &elevation_m, .min = SITE_LOWEST_ELEVATION_M,
          .max = SITE_MAX_HEIGHT_M },
        { "flat", .flag = &is_flat },
    };

    if (!fields_read(changes, "site", fields, COUNT_OF(fields), err) || !db_begin(db, err)) {
        return NULL;
    }
    bool ok = (!json_object_get(changes, "elevation") || store_elevation(db, elevation_m, err)) &&
              (!json_object_get(changes, "flat") || terrain_declare_flat(db, is_flat, err));

    return db_end(db, ok, err) ? site_summary(db, err) : NULL;
}

static const struct part_table {
    const char *unknown;
    bool (*load)(struct db *db, int64_t id, struct site *site, struct error *err);
    const char *removal; /* points_remove removes points */
} TABLES[] = {
    [KIND_POINT] = { "unknown_point", points_load, NULL },
    [KIND_PAD] = { "unknown_pad", pads_load, "DELETE FROM pad WHERE ?1 IN (0, id)" },
    [KIND_AREA] = { "unknown_area", areas_load, "DELETE FROM area WHERE ?1 IN (0, id)" },
};

static bool refuse_as_unknown(enum site_kind kind, int64_t id, struct error *err)
{
    return FAIL(err, ERROR_NOT_FOUND, TABLES[kind].unknown, "there is no %s %" PRId64,
                site_kind_name(kind), id);
}

static bool load_part(struct db *db, enum site_kind kind, int64_t id, struct site *site,
                      struct error *err)
{
    return TABLES[kind].load(db, id, site, err) &&
           (site->point_count + site->pad_count + site->area_count > 0 ||
            refuse_as_unknown(kind, id, err));
}

static json_t *describe_only_part(const struct site *site)
{
    if (site->area_count) {
        return area_to_json(site->areas);
    }
    return site->pad_count ? pad_to_json(site->pads) : point_to_json(site->points);
}

json_t *site_part_get(struct db *db, enum site_kind kind, int64_t id, struct error *err)
{
    struct site site = { 0 };
    json_t *described = load_part(db, kind, id, &site, err) ? describe_only_part(&site) : NULL;

    site_free(&site);
    return described;
}

static json_t *store_part(struct db *db, enum site_kind kind, json_t *described, struct error *err)
{
    struct site site = { 0 };
    struct site_changes changes = { .is_exact = true };
    json_t *stored =
        site_add_json(&site, kind, described, err) && site_store(db, &site, false, &changes, err)
            ? describe_only_part(&site)
            : NULL;

    if (site.notes.count > 0) {
        json_attach(stored, "notes", site_notes_to_json(&site));
    }
    site_free(&site);
    return stored;
}

json_t *site_part_add(struct db *db, enum site_kind kind, json_t *described, struct error *err)
{
    int64_t id = json_integer_at(described, site_id_key(kind));
    json_t *stored = NULL;

    if (!db_begin(db, err)) {
        return NULL;
    }
    if (id && json_discard(site_part_get(db, kind, id, err))) {
        error_set(err, ERROR_CONFLICT, "id_taken", "there is a %s %" PRId64 " already",
                  site_kind_name(kind), id);
    } else {
        stored = store_part(db, kind, described, err);
    }
    return json_keep_if(db_end(db, stored != NULL, err), stored);
}

/* New corners replace a circle, and a new radius replaces corners. Either kind of height replaces
 * the other. */
static bool apply_changes(json_t *described, json_t *changes, enum site_kind kind,
                          struct error *err)
{
    const char *key = site_id_key(kind);
    int64_t id = json_integer_at(described, key);

    if (json_object_get(changes, "corners")) {
        json_object_del(described, "latitude");
        json_object_del(described, "longitude");
        json_object_del(described, "radius");
    } else if (json_is_number(json_object_get(changes, "radius"))) {
        json_object_del(described, "corners");
        json_object_del(described, "holes");
    }
    if (json_is_number(json_object_get(changes, "height"))) {
        json_object_del(described, "heightAboveGround");
    } else if (json_is_number(json_object_get(changes, "heightAboveGround"))) {
        json_object_del(described, "height");
    }
    if (json_object_update(described, changes) != 0) {
        return FAIL(err, ERROR_INVALID, "bad_request", "the changes must be a JSON object");
    }
    return json_integer_at(described, key) == id ||
           FAIL(err, ERROR_INVALID, "bad_field", "%s cannot be changed", key);
}

json_t *site_part_change(struct db *db, enum site_kind kind, int64_t id, json_t *changes,
                         struct error *err)
{
    if (!db_begin(db, err)) {
        return NULL;
    }
    json_t *described = site_part_get(db, kind, id, err);
    if (!described && kind == KIND_PAD && err->kind == ERROR_NOT_FOUND) {
        /* A pad has its vehicle's id, so changing a pad that does not exist creates it. */
        described = json_pack("{s:I}", site_id_key(kind), (json_int_t)id);
    }
    json_t *stored = described && apply_changes(described, changes, kind, err)
                         ? store_part(db, kind, described, err)
                         : NULL;
    json_decref(described);
    return json_keep_if(db_end(db, stored != NULL, err), stored);
}

static bool renew_if_changed(struct db *db, int64_t former_revision, struct error *err)
{
    struct site_geofence geofence = { 0 };
    int64_t revision = 0;
    bool ok = areas_revision(db, &revision, err) &&
              (revision == former_revision || geofence_renew(db, &geofence, err));

    outlines_release(&geofence.outlines);
    return ok;
}

bool site_part_remove(struct db *db, enum site_kind kind, int64_t id, struct error *err)
{
    bool is_found = false;

    if (kind == KIND_POINT) {
        return points_remove(db, id, &is_found, err) &&
               (is_found || refuse_as_unknown(kind, id, err));
    }
    if (!db_begin(db, err)) {
        return false;
    }
    int64_t revision = 0;
    bool ok = areas_revision(db, &revision, err) &&
              db_execute(db, TABLES[kind].removal, DB_VALUES(db_integer(id)), err) &&
              (!id || db_changes(db) || refuse_as_unknown(kind, id, err)) &&
              renew_if_changed(db, revision, err);
    return db_end(db, ok, err);
}

bool site_plan_grid(struct db *db, json_t *described, struct site *site, struct error *err)
{
    struct grid grid = { 0 };
    int64_t area_id = 0;
    const struct field fields[] = {
        { "areaId", .id = &area_id },
        { "spacing", .real = &grid.spacing_m, .min = 1, .max = SITE_MAX_RADIUS_M },
        { "bearing", .real = &grid.bearing_deg, .min = -360, .max = 360 },
        { "height", .real = &grid.height_m, .max = SITE_MAX_HEIGHT_M },
        { "heightAboveGround", .real = &grid.height_above_ground_m, .max = SITE_MAX_HEIGHT_M },
        { "prefix", .text = &grid.prefix, .limit = SITE_MAX_NAME_BYTES },
    };
    struct site stored = { 0 };
    struct zones zones;
    bool ok = fields_read(described, "grid", fields, COUNT_OF(fields), err) &&
              ((area_id && grid.spacing_m) ||
               FAIL(err, ERROR_INVALID, "missing_field", "a grid needs an areaId and a spacing")) &&
              load_part(db, KIND_AREA, area_id, &stored, err) &&
              geofence_load_zones(db, &zones, err);

    if (ok) {
        grid.prefix = grid.prefix ? grid.prefix : stored.areas->name;
        ok = grid_lay(&grid, stored.areas, &zones, site, err);
    }
    site_free(&stored);
    return ok;
}
