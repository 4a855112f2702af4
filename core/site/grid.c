#include "core/site/grid.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"

enum { MAX_ROWS = 5000 };

/* The area, rotated so that the rows run east. */
struct layout {
    const struct grid *grid;
    const struct site_area *area;
    const struct zones *zones;
    struct plane plane;
    struct geo_offset *corners;
    struct geo_offset least;
    struct geo_offset most;
    size_t forbidden_count;
};

static struct geo_offset rotated(struct geo_offset spot, double degrees)
{
    const struct geo_offset origin = { 0 };

    return plane_moved(origin, plane_bearing_rad(origin, spot) + geo_radians(degrees),
                       plane_distance_m(origin, spot));
}

static void find_bounds(struct layout *layout)
{
    const struct shape *shape = &layout->area->shape;
    double radius_m = layout->area->radius_m;

    layout->least = (struct geo_offset){ -radius_m, -radius_m };
    layout->most = (struct geo_offset){ radius_m, radius_m };
    for (size_t i = 0; i < shape->count; i++) {
        struct geo_offset corner =
            rotated(plane_project(&layout->plane, shape->corners[i]), -layout->grid->bearing_deg);
        layout->corners[i] = corner;
        layout->least = (struct geo_offset){ fmin(layout->least.north_m, corner.north_m),
                                             fmin(layout->least.east_m, corner.east_m) };
        layout->most = (struct geo_offset){ fmax(layout->most.north_m, corner.north_m),
                                            fmax(layout->most.east_m, corner.east_m) };
    }
}

static int compare_reals(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;

    return (a > b) - (a < b);
}

/* Lists where a row crosses the area's edges, from west to east. The row is inside the area between
 * the first and second crossing, the third and fourth, and so on. */
static size_t find_crossings(const struct layout *layout, double north_m, double *crossings)
{
    const struct site_area *area = layout->area;
    size_t count = 0;

    if (area->radius_m) {
        crossings[1] = sqrt(area->radius_m * area->radius_m - north_m * north_m);
        crossings[0] = -crossings[1];
        return 2;
    }
    FOR_EACH_RING (ring, &area->shape) {
        const struct geo_offset *corners = layout->corners + (ring.corners - area->shape.corners);
        struct geo_offset a = corners[ring.count - 1];
        for (size_t i = 0; i < ring.count; a = corners[i++]) {
            struct geo_offset b = corners[i];
            if ((a.north_m > north_m) != (b.north_m > north_m)) {
                crossings[count++] = a.east_m + (b.east_m - a.east_m) * (north_m - a.north_m) /
                                                    (b.north_m - a.north_m);
            }
        }
    }
    qsort(crossings, count, sizeof *crossings, compare_reals);
    return count;
}

/* The grid's lines are centred, so that the same margin is left on each side. */
static double first_line_m(double least_m, double most_m, double spacing_m)
{
    double line_count = fmax(round((most_m - least_m) / spacing_m), 1);

    return (least_m + most_m - (line_count - 1) * spacing_m) / 2;
}

static bool add_point(struct layout *layout, struct geo_offset spot, int row, long column,
                      struct site *site, struct error *err)
{
    const struct grid *grid = layout->grid;
    struct geo_point place = plane_place(&layout->plane, rotated(spot, grid->bearing_deg));
    struct site_point point = { .place = { round(place.latitude_deg * 1e7) / 1e7,
                                           round(place.longitude_deg * 1e7) / 1e7 },
                                .height_m = grid->height_m };

    if (zones_edge_distance_m(layout->zones, point.place, grid->height_m) < ZONE_MARGIN_M) {
        return ++layout->forbidden_count <= 10 * (size_t)SITE_MAX_POINTS ||
               FAIL(err, ERROR_TOO_LARGE, "too_many_points",
                    "the spacing is too fine for this area");
    }
    point.name = text_format("%s %d-%ld", grid->prefix, row + 1, column + 1);
    bool ok = site_add_point(site, &point, err);
    free(point.name);
    return ok;
}

static bool lay_rows(struct layout *layout, double *crossings, struct site *site, struct error *err)
{
    double spacing_m = layout->grid->spacing_m;
    double south_m = first_line_m(layout->least.north_m, layout->most.north_m, spacing_m);
    double west_m = first_line_m(layout->least.east_m, layout->most.east_m, spacing_m);
    bool ok = layout->most.north_m - layout->least.north_m <= MAX_ROWS * spacing_m ||
              FAIL(err, ERROR_TOO_LARGE, "too_many_points", "a grid has up to %d rows", MAX_ROWS);

    for (int row = 0; ok && south_m + row * spacing_m < layout->most.north_m; row++) {
        double north_m = south_m + row * spacing_m;
        size_t count = find_crossings(layout, north_m, crossings);
        for (size_t i = 0; i + 1 < count; i += 2) {
            for (long column = lround(ceil((crossings[i] - west_m) / spacing_m));
                 ok && west_m + (double)column * spacing_m <= crossings[i + 1]; column++) {
                const struct geo_offset spot = { north_m, west_m + (double)column * spacing_m };
                ok = add_point(layout, spot, row, column, site, err);
            }
        }
    }
    return ok;
}

bool grid_lay(const struct grid *grid, const struct site_area *area, const struct zones *zones,
              struct site *site, struct error *err)
{
    struct layout layout = { grid, area, zones, plane_at(area->shape.corners[0]),
                             .corners = memory_new(area->shape.count, sizeof *layout.corners) };
    double *crossings = memory_new(area->shape.count, sizeof *crossings);

    find_bounds(&layout);
    bool ok = lay_rows(&layout, crossings, site, err) &&
              (site->point_count > 0 ||
               FAIL(err, ERROR_INVALID, "empty_grid", "%s",
                    layout.forbidden_count ? "the fence and keep-out areas forbid every point"
                                           : "at that spacing no point falls inside the area"));
    if (layout.forbidden_count) {
        site_note(site, "%zu points are left out because of the fence or a keep-out area",
                  layout.forbidden_count);
    }
    free(crossings);
    free(layout.corners);
    return ok;
}
