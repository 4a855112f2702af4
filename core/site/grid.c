#include "core/site/grid.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/text.h"
#include "core/site/rows.h"

enum { MAX_ROWS = 5000 };

struct layout {
    const struct grid *grid;
    const struct zones *zones;
    struct rows rows;
    size_t forbidden_count;
};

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
    struct site_point point = { .place = rows_place(&layout->rows, spot),
                                .height_m = grid->height_m,
                                .height_above_ground_m = grid->height_above_ground_m };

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

static bool lay_rows(struct layout *layout, struct site *site, struct error *err)
{
    const double *crossings = layout->rows.crossings;
    double spacing_m = layout->grid->spacing_m;
    double south_m = first_line_m(layout->rows.least.north_m, layout->rows.most.north_m, spacing_m);
    double west_m = first_line_m(layout->rows.least.east_m, layout->rows.most.east_m, spacing_m);
    bool ok = layout->rows.most.north_m - layout->rows.least.north_m <= MAX_ROWS * spacing_m ||
              FAIL(err, ERROR_TOO_LARGE, "too_many_points", "a grid has up to %d rows", MAX_ROWS);

    for (int row = 0; ok && south_m + row * spacing_m < layout->rows.most.north_m; row++) {
        double north_m = south_m + row * spacing_m;
        size_t count = rows_find_crossings(&layout->rows, north_m);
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
    struct layout layout = { grid, zones, .rows = rows_across(area, grid->bearing_deg) };
    bool ok = lay_rows(&layout, site, err) &&
              (site->point_count > 0 ||
               FAIL(err, ERROR_INVALID, "empty_grid", "%s",
                    layout.forbidden_count ? "the fence and keep-out areas forbid every point"
                                           : "at that spacing no point falls inside the area"));
    if (layout.forbidden_count) {
        site_note(site, "%zu points are left out because of the fence or a keep-out area",
                  layout.forbidden_count);
    }
    rows_release(&layout.rows);
    return ok;
}
