#include "sql/site/geofence.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sql/db/query.h"
#include "sql/site/areas.h"
#include "sql/site/pads.h"

#define IS_FLYING "duty <> 'parked' AND task_id NOTNULL"

static bool add_stored_zone(const struct db_rows *rows, struct site_geofence *geofence,
                            struct error *err)
{
    const struct zone_source source = { (size_t)db_integer_at(rows, 0),
                                        (size_t)db_integer_at(rows, 1), db_integer_at(rows, 2) };
    json_t *numbers = json_loads(db_text_at(rows, 5), 0, NULL);
    const struct zone shape = { .radius_m = db_real_at(rows, 3),
                                .top_m =
                                    isnan(db_real_at(rows, 4)) ? INFINITY : db_real_at(rows, 4),
                                .corner_count = json_array_size(numbers) / 2 };
    struct geo_point places[ZONES_MAX_CORNERS];
    bool ok = (source.first_outline < geofence->outlines.count && shape.corner_count > 0 &&
               shape.corner_count <= ZONES_MAX_CORNERS) ||
              FAIL(err, ERROR_INTERNAL, "internal", "the site's stored zones are damaged");

    for (size_t i = 0; ok && i < shape.corner_count; i++) {
        places[i] = (struct geo_point){ json_number_value(json_array_get(numbers, 2 * i)),
                                        json_number_value(json_array_get(numbers, 2 * i + 1)) };
    }
    json_decref(numbers);
    return ok && flown_zones_add(&geofence->flown, &geofence->outlines, source, shape, places, err);
}

/* *is_found is false if the outlines need simplifying, and no stored zones were made for them. */
static bool load_stored(struct db *db, struct site_geofence *geofence, bool *is_found,
                        struct error *err)
{
    struct flown_zones *flown = &geofence->flown;

    if (!areas_load_outlines(db, &geofence->outlines, err)) {
        return false;
    }
    *is_found = outlines_fit(&geofence->outlines, &flown->zones);
    if (*is_found) {
        return true;
    }
    struct db_rows rows =
        db_query(db,
                 "SELECT first_outline, outline_count, is_as_drawn, radius, top, corners"
                 " FROM flown_zone WHERE made_for = ? ORDER BY id",
                 DB_VALUES(db_integer(outlines_fingerprint(&geofence->outlines))));
    bool ok = true;

    *flown = (struct flown_zones){ .is_simplified = true };
    while (ok && db_next(&rows)) {
        ok = add_stored_zone(&rows, geofence, err);
        *is_found = true;
    }
    return db_finish(&rows, err) && ok;
}

/* An earlier version let a site have a little more than an autopilot stores. Such a site has no
 * stored zones, so they are made from the outlines alone, which always gives the same ones. */
bool geofence_load(struct db *db, struct site_geofence *geofence, struct error *err)
{
    bool is_found = false;

    *geofence = (struct site_geofence){ 0 };
    return db_begin_reading(db, err) &&
           db_end(db, load_stored(db, geofence, &is_found, err), err) &&
           (is_found ||
            simplify(&geofence->outlines, &(struct wanted_places){ 0 }, &geofence->flown, err));
}

bool geofence_load_zones(struct db *db, struct zones *zones, struct error *err)
{
    struct site_geofence geofence;
    bool ok = geofence_load(db, &geofence, err);

    *zones = geofence.flown.zones;
    outlines_release(&geofence.outlines);
    return ok;
}

static bool store_zone(struct db *db, const struct flown_zones *flown, size_t index,
                       int64_t fingerprint, struct error *err)
{
    const struct zone *zone = &flown->zones.list[index];
    const struct zone_source *source = &flown->sources[index];
    json_t *numbers = json_array();

    for (size_t i = 0; i < zone->corner_count; i++) {
        struct geo_point place = flown->zones.places[zone->first_corner + i];
        json_array_append_new(numbers, json_real(place.latitude_deg));
        json_array_append_new(numbers, json_real(place.longitude_deg));
    }
    char *corners = json_to_text(numbers);
    bool ok =
        db_execute(db, "INSERT INTO flown_zone VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                   DB_VALUES(db_integer((int64_t)index), db_integer(fingerprint),
                             db_integer((int64_t)source->first_outline),
                             db_integer((int64_t)source->outline_count),
                             db_integer(source->is_as_drawn), db_real(zone->radius_m),
                             db_real(isinf(zone->top_m) ? NAN : zone->top_m), db_text(corners)),
                   err);

    free(corners);
    json_decref(numbers);
    return ok;
}

static bool store(struct db *db, const struct site_geofence *geofence, struct error *err)
{
    int64_t fingerprint = outlines_fingerprint(&geofence->outlines);
    bool ok = db_execute(db, "DELETE FROM flown_zone", NULL, err);

    for (size_t i = 0; ok && geofence->flown.is_simplified && i < geofence->flown.zones.count;
         i++) {
        ok = store_zone(db, &geofence->flown, i, fingerprint, err);
    }
    return ok;
}

/* The site's pads, and the places where vehicles have stood, since a site need not list those. */
static bool want_pads(struct db *db, struct wanted_places *wanted, struct error *err)
{
    struct db_rows rows = db_query(db,
                                   "SELECT latitude, longitude FROM pad UNION ALL"
                                   " SELECT pad_latitude, pad_longitude FROM vehicle",
                                   NULL);

    while (db_next(&rows)) {
        const struct geo_point place = { db_real_at(&rows, 0), db_real_at(&rows, 1) };
        if (geo_is_fix(place)) {
            wanted_places_add(wanted, (struct wanted_place){ place, 0, true });
        }
    }
    return db_finish(&rows, err);
}

static bool want_everything(struct db *db, struct wanted_places *wanted, struct error *err)
{
    struct site site = { 0 };
    bool ok = want_pads(db, wanted, err) && points_load(db, 0, &site, err);

    site_want_places(&site, wanted);
    site_free(&site);
    return ok;
}

/* A vehicle that loses its link can only return to its pad, so new zones must not forbid that
 * pad. */
static bool check_flying_vehicles(struct db *db, const struct zones *zones, struct error *err)
{
    struct db_rows rows = db_query(
        db, "SELECT drone_id, pad_latitude, pad_longitude FROM vehicle WHERE " IS_FLYING, NULL);
    struct error why;
    bool ok = true;

    while (ok && db_next(&rows)) {
        const struct geo_point pad = { db_real_at(&rows, 1), db_real_at(&rows, 2) };
        ok = zones_allow(zones, pad, 0, &why) ||
             FAIL(err, ERROR_CONFLICT, "pad_in_use",
                  "vehicle %" PRId64 " is flying, and its pad %s; land it first",
                  db_integer_at(&rows, 0), why.message);
    }
    return db_finish(&rows, err) && ok;
}

bool geofence_renew(struct db *db, struct site_geofence *geofence, struct error *err)
{
    struct wanted_places wanted = { 0 };
    bool is_found = false;

    *geofence = (struct site_geofence){ 0 };

    bool ok = load_stored(db, geofence, &is_found, err) &&
              (is_found || (want_everything(db, &wanted, err) &&
                            simplify(&geofence->outlines, &wanted, &geofence->flown, err))) &&
              store(db, geofence, err) && check_flying_vehicles(db, &geofence->flown.zones, err);
    free(wanted.list);
    return ok;
}

bool geofence_count_flying(struct db *db, int64_t *count, struct error *err)
{
    return db_select_integer(db, "SELECT count(*) FROM vehicle WHERE " IS_FLYING, NULL, count, err);
}

static bool improve(struct db *db, struct site *with_notes, struct site_geofence *geofence,
                    struct error *err)
{
    const struct outlines *outlines = &geofence->outlines;
    struct wanted_places wanted = { 0 };
    struct flown_zones other;
    int64_t flying_count = 0;
    bool ok = geofence_count_flying(db, &flying_count, err);

    if (ok && flying_count > 0) {
        site_note(with_notes,
                  "the simpler zones make no room for a point or a pad while a vehicle is flying; "
                  "store it again when the fleet has landed");
        return true;
    }
    ok = ok && want_everything(db, &wanted, err) && simplify(outlines, &wanted, &other, err);
    if (ok && simplify_loss(&other.zones, outlines, &wanted) <
                  simplify_loss(&geofence->flown.zones, outlines, &wanted)) {
        geofence->flown = other;
        site_note(with_notes, "the simpler zones have been redrawn to make room");
        ok = store(db, geofence, err) &&
             db_execute(db, "UPDATE site SET revision = revision + 1", NULL, err);
    }
    free(wanted.list);
    return ok;
}

bool geofence_make_room(struct db *db, struct site *stored, struct site_geofence *geofence,
                        struct error *err)
{
    struct wanted_places wanted = { 0 };
    bool ok = geofence_load(db, geofence, err);

    if (ok && geofence->flown.is_simplified && stored->point_count + stored->pad_count > 0) {
        ok = want_pads(db, &wanted, err);
        site_want_places(stored, &wanted);
        ok = ok && (simplify_loss(&geofence->flown.zones, &geofence->outlines, &wanted) == 0 ||
                    improve(db, stored, geofence, err));
    }
    free(wanted.list);
    return ok;
}
