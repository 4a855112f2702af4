#include "sql/site/terrain_import.h"

#include "core/base/fields.h"
#include "core/base/text.h"
#include "core/site/extent.h"
#include "core/site/site_json.h"
#include "sql/db/query.h"
#include "sql/site/geofence.h"
#include "sql/site/site.h"
#include "sql/site/terrain.h"

/* The margin is for detours, for pads that the site does not list, and for points to come. */
enum { MARGIN_M = 1000 };

enum { COARSE_CELL_M = 30, DOUBTFUL_DATUM_M = 15, BELOW_SEA_M = -5 };

/* `bandada sim` puts the pads this far south of the points. */
enum { PADS_SOUTH_M = 30 };

static bool has_data_at(const struct terrain *terrain, struct geo_point place)
{
    return !isnan(terrain_altitude_m(terrain, place));
}

/* Ground that reaches this high and is also exactly 0 is a coast, or has undeclared voids. */
enum { FAR_ABOVE_SEA_M = 20 };

static void note_doubts(struct site *site, const struct terrain *terrain)
{
    bool is_below_sea = false;
    bool has_zero = false;
    bool is_high = false;

    for (size_t i = 0; i < terrain->rows * terrain->columns; i++) {
        is_below_sea |= terrain->cells[i].low_m < BELOW_SEA_M;
        has_zero |= terrain->cells[i].low_m == 0;
        is_high |= terrain->cells[i].high_m > FAR_ABOVE_SEA_M;
    }
    if (is_below_sea) {
        site_note(site, "some ground is below sea level; if that is the sea's bed, vehicles keep "
                        "their clearance from the bed and not from the water");
    }
    if (has_zero && is_high) {
        site_note(site, "some ground is at exactly 0 m; if that means no data, say so in the file "
                        "with `gdal_translate -a_nodata 0`, and import it again");
    }
    if (terrain->cell_m > COARSE_CELL_M) {
        site_note(site,
                  "the site is so wide that the cells are coarse; is a point far from the rest?");
    }
}

static bool check_coverage(struct site *site, const struct terrain *terrain, struct error *err)
{
    size_t cell_count = terrain->rows * terrain->columns;
    size_t void_count = 0;
    size_t missed_count = 0;

    for (size_t i = 0; i < cell_count; i++) {
        void_count += isnan(terrain->cells[i].mean_m) != 0;
    }
    for (size_t i = 0; i < site->point_count; i++) {
        missed_count += !has_data_at(terrain, site->points[i].place);
    }
    if (void_count == cell_count || (missed_count > 0 && missed_count == site->point_count)) {
        return FAIL(err, ERROR_INVALID, "site_not_covered",
                    "the model does not cover the site: it has no data at %s",
                    site->point_count ? "any of the points" : "all there");
    }
    if (missed_count > 0) {
        site_note(site, "the model has no data at %zu of the points, so they cannot be flown",
                  missed_count);
    }
    for (size_t i = 0; i < site->pad_count; i++) {
        if (!has_data_at(terrain, site->pads[i].place)) {
            site_note(site, "the model has no data at pad %d, so its vehicle cannot fly",
                      (int)site->pads[i].id);
        }
    }
    if (void_count > cell_count / 100) {
        site_note(site, "%zu%% of the model near the site has no data, and no vehicle flies there",
                  void_count * 100 / cell_count);
    }
    note_doubts(site, terrain);
    return true;
}

/* The datum that the first pad with data implies, or NAN. A vehicle knows best where it stands. */
static bool find_datum_at_pads(struct db *db, const struct terrain *terrain, double *datum_m,
                               struct error *err)
{
    struct db_rows rows =
        db_query(db,
                 "SELECT pad_latitude, pad_longitude, pad_height, 0, drone_id FROM vehicle"
                 " WHERE pad_latitude NOTNULL"
                 " UNION ALL SELECT latitude, longitude, 0, 1, id FROM pad ORDER BY 4, 5",
                 NULL);

    for (*datum_m = NAN; isnan(*datum_m) && db_next(&rows);) {
        const struct geo_point pad = { db_real_at(&rows, 0), db_real_at(&rows, 1) };
        *datum_m = terrain_altitude_m(terrain, pad) - db_real_at(&rows, 2);
    }
    return db_finish(&rows, err);
}

/* The ground where the pads are likely to be, or at the nearest cell that has data. */
static double guess_datum_m(const struct site *site, const struct terrain *terrain)
{
    const struct site points = { .points = site->points, .point_count = site->point_count };
    struct extent extent = extent_of_site(site->point_count ? &points : site, 0);
    struct geo_offset spot = { (double)terrain->rows * terrain->cell_m / 2,
                               (double)terrain->columns * terrain->cell_m / 2 };

    if (geo_is_valid(extent.south_west)) {
        struct geo_offset south_west = plane_project(&terrain->plane, extent.south_west);
        spot.north_m = south_west.north_m - PADS_SOUTH_M;
        spot.east_m =
            (south_west.east_m + plane_project(&terrain->plane, extent.north_east).east_m) / 2;
    }
    double datum_m = terrain_altitude_m(terrain, plane_place(&terrain->plane, spot));
    double nearest_m = isnan(datum_m) ? INFINITY : 0;
    for (size_t i = 0; nearest_m > 0 && i < terrain->rows * terrain->columns; i++) {
        size_t row = i / terrain->columns;
        const struct geo_offset cell = { (double)row * terrain->cell_m,
                                         (double)(i % terrain->columns) * terrain->cell_m };

        if (!isnan(terrain->cells[i].mean_m) && plane_distance_m(spot, cell) < nearest_m) {
            nearest_m = plane_distance_m(spot, cell);
            datum_m = terrain->cells[i].mean_m;
        }
    }
    return datum_m;
}

static bool settle_elevation(struct db *db, struct site *site, const struct terrain *terrain,
                             struct error *err)
{
    double datum_m;

    if (!site_load_elevation(db, site, err) || !find_datum_at_pads(db, terrain, &datum_m, err)) {
        return false;
    }
    bool is_blind = isnan(datum_m) && !geo_is_valid(extent_of_site(site, 0).south_west);
    const char *guess = is_blind ? "in the middle of the model" : "where the pads are likely to be";
    const char *where = isnan(datum_m) ? guess : "at the pads";
    datum_m = round(10 * (isnan(datum_m) ? guess_datum_m(site, terrain) : datum_m)) / 10;
    if (site->has_elevation) {
        if (!is_blind && fabs(datum_m - site->elevation_m) > DOUBTFUL_DATUM_M) {
            site_note(site,
                      "the site's elevation is %g m, but the ground %s is at %g m; change the "
                      "elevation, or set each vehicle's pad-height",
                      site->elevation_m, where, datum_m);
        }
        return true;
    }
    site_note(site, "the site had no elevation, so it gets %g m, which is the ground %s", datum_m,
              where);
    if (is_blind) {
        site_note(site, "the site has no points or pads yet, so set its elevation to the ground at "
                        "the pads before you fly: every height is counted from it");
    }
    return site_set_elevation(site, datum_m, 0, err) &&
           db_execute(db, "UPDATE site SET elevation = ?", DB_VALUES(db_real(datum_m)), err);
}

static bool note_flights(struct db *db, struct site *site, struct error *err)
{
    int64_t flying = 0;
    bool ok = geofence_count_flying(db, &flying, err);

    if (flying) {
        site_note(site, "vehicles are flying, and the model takes effect once they are all down");
    }
    return ok;
}

static json_t *store(struct db *db, struct site *site, const struct terrain *terrain,
                     const char *given_name, bool is_dry_run, struct error *err)
{
    char name[FIELD_NAME_BYTES + 1];

    text_copy(name, sizeof name, given_name);
    if (!db_begin(db, err)) {
        return NULL;
    }
    bool ok = settle_elevation(db, site, terrain, err) && note_flights(db, site, err) &&
              terrain_store(db, terrain, name, err);
    json_t *summary = ok ? terrain_summary(db, err) : NULL;
    return json_keep_if(db_end(db, summary && !is_dry_run, err) || is_dry_run, summary);
}

json_t *terrain_import(struct db *db, const struct elevation_model *model, bool is_dry_run,
                       struct error *err)
{
    struct site site = { 0 };
    struct terrain terrain = { 0 };
    json_t *notes = NULL;
    json_t *report = NULL;

    if (site_load(db, true, &site, err)) {
        struct extent extent = extent_of_site(&site, MARGIN_M);
        notes = elevation_model_read(model, extent.south_west, extent.north_east, &terrain, err);
    }
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const char *note = json_string_value(json_array_get(notes, i));
        site_note(&site, "%s", note ? note : "");
    }
    json_t *summary = notes && check_coverage(&site, &terrain, err)
                          ? store(db, &site, &terrain, model->name, is_dry_run, err)
                          : NULL;
    if (summary) {
        report = json_pack("{s:b, s:o, s:f, s:o}", "dryRun", is_dry_run, "terrain", summary,
                           "elevation", site.elevation_m, "notes", site_notes_to_json(&site));
    }
    json_decref(notes);
    terrain_free(&terrain);
    site_free(&site);
    return report;
}
