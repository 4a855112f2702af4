#include "ground/cli/sim_site.h"

#include <math.h>

#include "core/base/data_folder.h"
#include "core/base/file.h"
#include "core/base/fleet_defaults.h"
#include "core/base/text.h"
#include "sql/points.h"

enum { FIELD_ROWS = 5, FIELD_COLUMNS = 6 };

static const struct geo_point FIELD_CORNER = { 37.0950, -2.3600 };
static const struct geo_offset FIELD_SPACING = { .north_m = 50, .east_m = 60 };
static const double PADS_SOUTH_M = 30;

/* Points further apart than this are of different sites. */
static const double SITE_REACH_M = 10000;

bool sim_site_read(const char *path, struct site *site, struct error *err)
{
    struct buffer bytes = { 0 };
    struct error why;
    bool ok = file_read(path, SITE_MAX_FILE_BYTES, &bytes, err) &&
              (site_read(path, bytes.data, bytes.length, site, &why) ||
               FAIL(err, why.kind, why.code, "%s: %s", path, why.message));

    buffer_free(&bytes);
    return ok;
}

static void add_built_in_field(struct site *site)
{
    for (int row = 0; row < FIELD_ROWS; row++) {
        for (int column = 0; column < FIELD_COLUMNS; column++) {
            struct geo_offset offset = { row * FIELD_SPACING.north_m,
                                         column * FIELD_SPACING.east_m };
            struct geo_point place = geo_moved(FIELD_CORNER, offset);
            site_add_point(site, &(struct site_point){
                                     .id = row * FIELD_COLUMNS + column + 1,
                                     .name = text_format("%c%d", 'A' + row, column + 1),
                                     .place = { round(place.latitude_deg * 1e7) / 1e7,
                                                round(place.longitude_deg * 1e7) / 1e7 },
                                 });
        }
    }
}

/* The built-in field makes way for a real site somewhere else. */
static bool clear_built_in_field(struct db *fleet, const struct site *site, struct error *err)
{
    struct site field = { 0 };
    bool is_elsewhere = false;

    for (size_t i = 0; i < site->point_count; i++) {
        is_elsewhere |= geo_distance_m(FIELD_CORNER, site->points[i].place) > SITE_REACH_M;
    }
    add_built_in_field(&field);
    bool ok = !is_elsewhere || points_remove_unchanged(fleet, &field, err);
    site_free(&field);
    return ok;
}

static bool load_stored_site(struct db *fleet, struct site *site, struct error *err)
{
    bool ok = points_load(fleet, site, err) && clear_built_in_field(fleet, site, err);

    site_free(site);
    return ok && points_load(fleet, site, err);
}

bool sim_site_settle(struct site *site, struct error *err)
{
    struct db *fleet = db_open_fleet(DATA_FLEET_DB, err);
    struct import_counts counts;
    bool ok = fleet && (site->point_count > 0 ? clear_built_in_field(fleet, site, err)
                                              : load_stored_site(fleet, site, err));

    if (ok && site->point_count == 0) {
        add_built_in_field(site);
    }
    ok = ok && points_import(fleet, site, &counts, err);
    db_close(fleet);
    return ok;
}

/* The same whatever the size of the fleet, so that no vehicle's pad becomes another's. */
struct geo_point sim_site_pad(const struct site *site, int64_t id)
{
    struct geo_point origin = site->points[0].place;
    double south_m = 0;
    double west_m = 0;
    double east_m = 0;

    for (size_t i = 1; i < site->point_count; i++) {
        struct geo_offset offset = geo_between(origin, site->points[i].place);
        if (hypot(offset.north_m, offset.east_m) <= SITE_REACH_M) {
            south_m = fmin(south_m, offset.north_m);
            west_m = fmin(west_m, offset.east_m);
            east_m = fmax(east_m, offset.east_m);
        }
    }
    return geo_moved(origin, (struct geo_offset){ south_m - PADS_SOUTH_M -
                                                      FLEET_PAD_SPACING_M * (double)(id - 1),
                                                  (west_m + east_m) / 2 });
}
