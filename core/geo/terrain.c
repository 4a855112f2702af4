#include "core/geo/terrain.h"

#include <stdlib.h>

static const struct terrain_range NO_DATA = { NAN, NAN };

bool terrain_create(struct terrain *terrain, struct geo_point south_west, double cell_m,
                    size_t rows, size_t columns, struct error *err)
{
    if (!geo_is_valid(south_west) || !isfinite(cell_m) || cell_m <= 0 || rows == 0 ||
        columns == 0 || rows > TERRAIN_MAX_CELLS / columns) {
        return FAIL(err, ERROR_INVALID, "bad_terrain", "the terrain's grid is not usable");
    }
    struct terrain_cell *cells = malloc(rows * columns * sizeof *cells);
    if (!cells) {
        return FAIL_ERRNO(err, "cannot hold the terrain");
    }
    for (size_t i = 0; i < rows * columns; i++) {
        cells[i] = (struct terrain_cell){ NAN, NAN, NAN };
    }
    *terrain = (struct terrain){ plane_at(south_west), cell_m, rows, columns, cells };
    return true;
}

void terrain_free(struct terrain *terrain)
{
    free(terrain->cells);
    *terrain = (struct terrain){ 0 };
}

static struct geo_point place_in_grid(const struct terrain *terrain, double row, double column)
{
    return plane_place(&terrain->plane,
                       (struct geo_offset){ row * terrain->cell_m, column * terrain->cell_m });
}

void terrain_fill(struct terrain *terrain, double (*altitude_m)(void *context, struct geo_point),
                  void *context)
{
    for (size_t i = 0; i < terrain->rows * terrain->columns; i++) {
        size_t row = i / terrain->columns;
        size_t column = i % terrain->columns;
        struct geo_point centre = place_in_grid(terrain, (double)row + 0.5, (double)column + 0.5);
        float mean_m = (float)altitude_m(context, centre);
        struct terrain_cell cell = { mean_m, mean_m, mean_m };

        for (size_t corner = 0; corner < 4 && !isnan(mean_m); corner++) {
            size_t corner_row = row + corner / 2;
            struct geo_point place =
                place_in_grid(terrain, (double)corner_row, (double)(column + corner % 2));
            float corner_m = (float)altitude_m(context, place);

            cell.low_m = fminf(cell.low_m, corner_m);
            cell.high_m = fmaxf(cell.high_m, corner_m);
        }
        terrain->cells[i] = cell;
    }
}

void terrain_lower(struct terrain *terrain, double datum_m)
{
    for (size_t i = 0; i < terrain->rows * terrain->columns; i++) {
        struct terrain_cell *cell = &terrain->cells[i];

        *cell =
            (struct terrain_cell){ (float)(cell->mean_m - datum_m), (float)(cell->low_m - datum_m),
                                   (float)(cell->high_m - datum_m) };
    }
}

/* A place in units of cells. */
static struct geo_offset grid_spot(const struct terrain *terrain, struct geo_point place)
{
    struct geo_offset spot = plane_project(&terrain->plane, place);

    return (struct geo_offset){ spot.north_m / terrain->cell_m, spot.east_m / terrain->cell_m };
}

static bool is_within(double position, size_t count)
{
    return position >= 0 && position < (double)count;
}

double terrain_altitude_m(const struct terrain *terrain, struct geo_point place)
{
    if (!terrain->cells) {
        return NAN;
    }
    struct geo_offset spot = grid_spot(terrain, place);
    if (!is_within(spot.north_m, terrain->rows) || !is_within(spot.east_m, terrain->columns) ||
        isnan(
            terrain->cells[(size_t)spot.north_m * terrain->columns + (size_t)spot.east_m].mean_m)) {
        return NAN;
    }
    /* Beside an edge or a hole, the neighbours that have data share the weight. */
    double sum_m = 0;
    double weights = 0;
    for (int corner = 0; corner < 4; corner++) {
        double row = floor(spot.north_m - 0.5) + (corner > 1);
        double column = floor(spot.east_m - 0.5) + corner % 2;

        if (is_within(row, terrain->rows) && is_within(column, terrain->columns)) {
            double mean_m = terrain->cells[(size_t)row * terrain->columns + (size_t)column].mean_m;
            double weight =
                (1 - fabs(spot.north_m - 0.5 - row)) * (1 - fabs(spot.east_m - 0.5 - column));

            sum_m += isnan(mean_m) ? 0 : weight * mean_m;
            weights += isnan(mean_m) ? 0 : weight;
        }
    }
    return sum_m / weights;
}

struct span {
    double from;
    double to;
};

static void span_include(struct span *span, double position)
{
    span->from = fmin(span->from, position);
    span->to = fmax(span->to, position);
}

/* Widens `east` to hold the part of a segment that lies in a band of the grid. */
static void include_crossing(struct span *east, struct geo_offset a, struct geo_offset b,
                             struct span band)
{
    double from = fmax(band.from, fmin(a.north_m, b.north_m));
    double to = fmin(band.to, fmax(a.north_m, b.north_m));

    if (from > to) {
        return;
    }
    if (a.north_m == b.north_m) {
        span_include(east, a.east_m);
        span_include(east, b.east_m);
        return;
    }
    double slope = (b.east_m - a.east_m) / (b.north_m - a.north_m);
    span_include(east, a.east_m + slope * (from - a.north_m));
    span_include(east, a.east_m + slope * (to - a.north_m));
}

/* Widens the range to hold the cells under a convex ring, row by row. */
static bool include_ring(const struct terrain *terrain, const struct geo_offset *corners,
                         size_t count, double margin, struct terrain_range *range)
{
    struct span north = { INFINITY, -INFINITY };

    for (size_t i = 0; i < count; i++) {
        span_include(&north, corners[i].north_m);
    }
    if (!is_within(north.from - margin, terrain->rows) ||
        !is_within(north.to + margin, terrain->rows)) {
        return false;
    }
    for (size_t row = (size_t)(north.from - margin); row <= (size_t)(north.to + margin); row++) {
        struct span band = { (double)row - margin, (double)row + 1 + margin };
        struct span east = { INFINITY, -INFINITY };

        for (size_t i = 0; i < count; i++) {
            include_crossing(&east, corners[i], corners[(i + 1) % count], band);
        }
        if (east.from > east.to) {
            continue;
        }
        if (!is_within(east.from - margin, terrain->columns) ||
            !is_within(east.to + margin, terrain->columns)) {
            return false;
        }
        const struct terrain_cell *cells = &terrain->cells[row * terrain->columns];
        for (size_t i = (size_t)(east.from - margin); i <= (size_t)(east.to + margin); i++) {
            if (isnan(cells[i].mean_m)) {
                return false;
            }
            range->low_m = fmin(range->low_m, cells[i].low_m);
            range->high_m = fmax(range->high_m, cells[i].high_m);
        }
    }
    return true;
}

struct terrain_range terrain_range_over(const struct terrain *terrain,
                                        const struct geo_point *places, size_t count,
                                        double margin_m)
{
    struct geo_offset *spots = calloc(2 * count + 1, sizeof *spots);
    struct terrain_range range = { INFINITY, -INFINITY };
    bool has_data = terrain->cells && spots && count > 0;

    for (size_t i = 0; has_data && i < count; i++) {
        has_data = geo_is_valid(places[i]);
        spots[i] = grid_spot(terrain, places[i]);
    }
    if (has_data) {
        struct geo_offset *corners = spots + count;
        size_t corner_count = plane_convex_hull(spots, count, corners);

        has_data = include_ring(terrain, corners, corner_count, margin_m / terrain->cell_m, &range);
    }
    free(spots);
    return has_data ? range : NO_DATA;
}
