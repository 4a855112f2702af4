#include "ground/sim_setup/sim_site.h"

#include <stdio.h>

#include "core/geo/router.h"
#include "sql/site/site.h"
#include "sql/site/terrain.h"

enum { FIELD_ROWS = 5, FIELD_COLUMNS = 6, PADS_ABREAST = 25 };

static const struct geo_point FIELD_CORNER = { 37.0950, -2.3600 };
static const struct geo_offset FIELD_SPACING = { .north_m = 50, .east_m = 60 };
static const double PADS_SOUTH_M = 30;

/* Points that are further apart than this belong to different sites. */
static const double SITE_SPAN_M = 10000;

/* A vehicle flies only over known ground, and its own copy of the terrain has coarse cells. */
static const double KNOWN_ROUND_PAD_M = 30;

static const double DEFAULT_ELEVATION_M = 500;

static void add_built_in_field(struct site *site)
{
    char name[16];
    struct error err;

    for (int row = 0; row < FIELD_ROWS; row++) {
        for (int column = 0; column < FIELD_COLUMNS; column++) {
            struct geo_offset offset = { row * FIELD_SPACING.north_m,
                                         column * FIELD_SPACING.east_m };
            struct geo_point place = geo_moved(FIELD_CORNER, offset);
            const struct site_point point = { row * FIELD_COLUMNS + column + 1, name,
                                              .place = { round(place.latitude_deg * 1e7) / 1e7,
                                                         round(place.longitude_deg * 1e7) / 1e7 } };
            snprintf(name, sizeof name, "%c%d", 'A' + row, column + 1);
            site_add_point(site, &point, &err);
        }
    }
}

/* Landmarks locate a site. They are its points or, if it has no points, the corners of its first
 * area. */
static size_t count_landmarks(const struct site *site)
{
    if (site->point_count > 0 || site->area_count == 0) {
        return site->point_count;
    }
    return shape_ring_at(&site->areas->shape, site->areas->shape.corners).count;
}

static struct geo_point landmark(const struct site *site, size_t index)
{
    return site->point_count ? site->points[index].place : site->areas->shape.corners[index];
}

/* Removes the built-in field's points if the site is somewhere else. */
static bool clear_built_in_field(struct db *fleet, const struct site *site, struct error *err)
{
    struct site field = { 0 };
    bool is_elsewhere = false;

    for (size_t i = 0; i < count_landmarks(site); i++) {
        is_elsewhere |= geo_distance_m(FIELD_CORNER, landmark(site, i)) > SITE_SPAN_M;
    }
    add_built_in_field(&field);
    bool ok = !is_elsewhere || points_remove_unchanged(fleet, &field, err);
    site_free(&field);
    return ok;
}

static bool store(struct db *fleet, struct site *site, struct error *err)
{
    return clear_built_in_field(fleet, site, err) &&
           site_store(fleet, site, false, &(struct site_changes){ 0 }, err);
}

static bool fall_back_on_stored(struct db *fleet, struct site *site, struct error *err)
{
    site_free(site);

    bool ok = site_load(fleet, true, site, err) && clear_built_in_field(fleet, site, err);
    site_free(site);
    ok = ok && site_load(fleet, true, site, err);
    if (ok && count_landmarks(site) == 0) {
        add_built_in_field(site);
        return store(fleet, site, err);
    }
    return ok;
}

static struct geo_point south_of(const struct site *site)
{
    struct geo_point origin = landmark(site, 0);
    double south_m = 0;
    double west_m = 0;
    double east_m = 0;

    for (size_t i = 1; i < count_landmarks(site); i++) {
        struct geo_offset offset = geo_between(origin, landmark(site, i));
        if (hypot(offset.north_m, offset.east_m) <= SITE_SPAN_M) {
            south_m = fmin(south_m, offset.north_m);
            west_m = fmin(west_m, offset.east_m);
            east_m = fmax(east_m, offset.east_m);
        }
    }
    return geo_moved(origin, (struct geo_offset){ south_m - PADS_SOUTH_M, (west_m + east_m) / 2 });
}

struct pad_search {
    struct sim_site *site;
    struct router *router;
    struct geo_point start;
    /* A point that every pad must have a route to. NAN if the zones forbid all the points. */
    struct geo_point target;
};

static bool is_on_known_ground(const struct sim_site *site, struct geo_point place, double round_m)
{
    return !site->terrain.cells ||
           !isnan(terrain_range_over(&site->terrain, &place, 1, round_m).low_m);
}

static bool suits_a_pad(const struct pad_search *search, struct geo_point place)
{
    if (!is_on_known_ground(search->site, place, KNOWN_ROUND_PAD_M)) {
        return false;
    }
    for (size_t i = 0; i < FLEET_MAX_VEHICLES; i++) {
        if (geo_distance_m(place, search->site->pads[i]) < FLEET_PAD_SPACING_M - 1) {
            return false;
        }
    }
    return zones_edge_distance_m(&search->site->zones, place, 0) >= 2 * ZONE_MARGIN_M &&
           !isinf(router_measure(search->router, place, search->target).length_m);
}

static struct geo_offset default_pad_offset(const struct sim_site *site, int index)
{
    int row = site->has_pads_abreast ? index / PADS_ABREAST : index;
    int place = site->has_pads_abreast ? index % PADS_ABREAST : 0;
    int column = place % 2 ? (place + 1) / 2 : -place / 2;

    return (struct geo_offset){ -FLEET_PAD_SPACING_M * row, FLEET_PAD_SPACING_M * column };
}

/* Tries the pad's default position, and then positions in widening rings around the first pad's.
 * The result does not depend on the size of the fleet, so a pad never passes to another vehicle
 * when the fleet grows. */
static struct geo_point find_pad(const struct pad_search *search, size_t index)
{
    struct geo_point place = geo_moved(search->start, default_pad_offset(search->site, (int)index));

    for (int ring = 0; ring * FLEET_PAD_SPACING_M < SITE_SPAN_M; ring++) {
        for (int step = 0; step <= 6 * ring; step++) {
            if (suits_a_pad(search, place)) {
                return place;
            }
            double bearing_rad = M_PI + 2 * M_PI * step / (6 * ring + 1);
            place = geo_moved(search->start, plane_moved((struct geo_offset){ 0 }, bearing_rad,
                                                         ring * FLEET_PAD_SPACING_M));
        }
    }
    return GEO_NOWHERE;
}

static bool place_pads(struct sim_site *site, const struct site *stored, size_t vehicle_count,
                       struct error *err)
{
    struct pad_search search = { site, router_new(&site->zones, 0), south_of(&site->given),
                                 GEO_NOWHERE };
    bool ok = true;

    for (size_t i = site->given.point_count; i-- > 0;) {
        struct geo_point place = site->given.points[i].place;
        search.target =
            zones_edge_distance_m(&site->zones, place, 0) >= ZONE_MARGIN_M ? place : search.target;
    }
    if (!geo_is_fix(search.target) && site->zones.count > 0) {
        search.start = site->zones.places[0];
    }
    for (size_t i = 0; i < FLEET_MAX_VEHICLES; i++) {
        site->pads[i] = GEO_NOWHERE;
    }
    for (size_t i = 0; i < stored->pad_count && stored->pads[i].id <= FLEET_MAX_VEHICLES; i++) {
        site->pads[stored->pads[i].id - 1] = stored->pads[i].place;
    }
    for (size_t i = 0; ok && i < vehicle_count; i++) {
        site->pads[i] = geo_is_fix(site->pads[i]) ? site->pads[i] : find_pad(&search, i);
        ok = geo_is_fix(site->pads[i]) ||
             FAIL(err, ERROR_INVALID, "no_pad", "the %s leave no room for the pad of vehicle %zu",
                  site->terrain.cells ? "fence, the keep-out areas and the elevation model"
                                      : "fence and keep-out areas",
                  i + 1);
    }
    router_free(search.router);
    return ok;
}

static bool load_terrain(struct sim_site *site, struct db *fleet, struct error *err)
{
    struct terrain_status status;

    if (!terrain_load_status(fleet, &status, err)) {
        return false;
    }
    site->terrain_revision = status.revision;
    terrain_free(&site->terrain);
    if (!terrain_load(fleet, &site->terrain, err)) {
        return false;
    }
    for (size_t i = 0; i < count_landmarks(&site->given); i++) {
        if (is_on_known_ground(site, landmark(&site->given, i), 0)) {
            return true;
        }
    }
    return FAIL(err, ERROR_INVALID, "no_terrain",
                "the elevation model has no data at any of the site's points; import a model of "
                "this site");
}

bool sim_site_store(struct sim_site *site, struct db *fleet, struct error *err)
{
    return store(fleet, &site->given, err);
}

bool sim_site_prepare(struct sim_site *site, struct db *fleet, size_t vehicle_count,
                      bool has_pads_abreast, struct error *err)
{
    struct site stored = { 0 };

    site->has_pads_abreast = has_pads_abreast;
    bool ok = (site->given.point_count > 0 || fall_back_on_stored(fleet, &site->given, err)) &&
              site_load(fleet, false, &stored, err) &&
              geofence_load_zones(fleet, &site->zones, err) && load_terrain(site, fleet, err) &&
              place_pads(site, &stored, vehicle_count, err);
    site->elevation_m = stored.has_elevation ? stored.elevation_m : DEFAULT_ELEVATION_M;
    site_free(&stored);
    return ok;
}

void sim_site_free(struct sim_site *site)
{
    site_free(&site->given);
    terrain_free(&site->terrain);
}

double sim_site_pad_height_m(const struct sim_site *site, size_t index)
{
    double altitude_m = terrain_altitude_m(&site->terrain, site->pads[index]);

    return isnan(altitude_m) ? 0 : altitude_m - site->elevation_m;
}
