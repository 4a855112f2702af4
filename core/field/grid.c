#include "core/field/grid.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/field/box.h"

enum { USUAL_CELLS = 1600, WIDEST_SPACING_M = 1000000 };

/* A single place, or places in a line, still get an area round them. */
static const double LEAST_SIDE_M = 100;

/* A rectangle by its centre and its sides. */
struct extent {
    struct geo_point centre;
    struct geo_offset size;
};

static double wrapped_deg(double longitude_deg)
{
    return remainder(longitude_deg, 360);
}

static struct extent extent_of(const struct geo_point *places, size_t count)
{
    struct field_box box = field_box_around(places, count);
    struct geo_offset degree = geo_degree_at(box.centre.latitude_deg);

    return (struct extent){
        box.centre,
        { fmax(box.height_deg * degree.north_m, LEAST_SIDE_M),
          fmax(box.width_deg * degree.east_m, LEAST_SIDE_M) },
    };
}

static double cells_along(double side_m, double spacing_m)
{
    return ceil(side_m / spacing_m) + 1;
}

static double cells_in(struct geo_offset size, double spacing_m)
{
    return cells_along(size.north_m, spacing_m) * cells_along(size.east_m, spacing_m);
}

/* The finest spacing of whole metres, with two significant digits, that gives at most `cells`. */
static double spacing_for(struct geo_offset size, double cells)
{
    double spacing_m = 1;

    while (cells_in(size, spacing_m) > cells) {
        spacing_m += fmax(1, pow(10, floor(log10(spacing_m)) - 1));
    }
    return spacing_m;
}

static struct field_grid lay(struct extent extent, double spacing_m)
{
    struct geo_offset degree = geo_degree_at(extent.centre.latitude_deg);
    struct field_grid grid = {
        .row_step_deg = spacing_m / degree.north_m,
        .column_step_deg = spacing_m / degree.east_m,
        .rows = (size_t)cells_along(extent.size.north_m, spacing_m),
        .columns = (size_t)cells_along(extent.size.east_m, spacing_m),
        .spacing_m = spacing_m,
    };

    grid.south_west = (struct geo_point){
        extent.centre.latitude_deg - grid.row_step_deg * (double)(grid.rows - 1) / 2,
        extent.centre.longitude_deg - grid.column_step_deg * (double)(grid.columns - 1) / 2,
    };
    return grid;
}

bool field_grid_over_places(const struct geo_point *places, size_t count, double spacing_m,
                            struct field_grid *grid, struct error *err)
{
    struct extent extent = extent_of(places, count);

    spacing_m = spacing_m > 0 ? spacing_m : spacing_for(extent.size, USUAL_CELLS);
    if (cells_in(extent.size, spacing_m) > FIELD_GRID_MAX_CELLS) {
        return FAIL(err, ERROR_INVALID, "grid_too_fine",
                    "a grid of %g m would have more than %d cells here; use %g m or more",
                    spacing_m, FIELD_GRID_MAX_CELLS,
                    spacing_for(extent.size, FIELD_GRID_MAX_CELLS));
    }
    *grid = lay(extent, spacing_m);
    return true;
}

struct field_grid field_grid_finest(const struct geo_point *places, size_t count)
{
    struct extent extent = extent_of(places, count);

    return lay(extent, spacing_for(extent.size, FIELD_GRID_MAX_CELLS));
}

struct outline {
    struct geo_point *places;
    size_t count;
    size_t capacity;
};

static void add_place(struct outline *outline, struct geo_point place)
{
    if (geo_is_valid(place)) {
        outline->places = memory_grow(outline->places, &outline->capacity, outline->count + 1,
                                      sizeof *outline->places);
        outline->places[outline->count++] = place;
    }
}

static void add_fence(struct outline *outline, const struct site_area *fence)
{
    double radius_m = fence->radius_m;

    if (radius_m > 0) {
        struct geo_point centre = fence->shape.corners[0];
        add_place(outline, geo_moved(centre, (struct geo_offset){ radius_m, radius_m }));
        add_place(outline, geo_moved(centre, (struct geo_offset){ -radius_m, -radius_m }));
    }
    for (size_t i = 0; i < fence->shape.count; i++) {
        add_place(outline, fence->shape.corners[i]);
    }
}

bool field_grid_over_site(const struct site *site, double spacing_m, struct field_grid *grid,
                          struct error *err)
{
    struct outline outline = { 0 };

    for (size_t i = 0; i < site->point_count; i++) {
        add_place(&outline, site->points[i].place);
    }
    for (size_t i = 0; i < site->area_count; i++) {
        if (site->areas[i].kind == KIND_FENCE) {
            add_fence(&outline, &site->areas[i]);
        }
    }
    *grid = (struct field_grid){ 0 };
    bool ok = outline.count == 0 ||
              field_grid_over_places(outline.places, outline.count, spacing_m, grid, err);
    free(outline.places);
    return ok;
}

bool field_grid_read_spacing(const char *text, double *spacing_m, struct error *err)
{
    *spacing_m = 0;
    if (*text && strcmp(text, "auto") != 0 &&
        (!text_to_real(text, spacing_m) || *spacing_m <= 0 || *spacing_m > WIDEST_SPACING_M)) {
        return FAIL(err, ERROR_INVALID, "bad_grid",
                    "grid must be auto, or a spacing in metres above 0 and up to %d, not '%s'",
                    WIDEST_SPACING_M, text);
    }
    return true;
}

size_t field_grid_cell_count(const struct field_grid *grid)
{
    return grid->rows * grid->columns;
}

struct geo_point field_grid_cell(const struct field_grid *grid, size_t index)
{
    size_t row = index / grid->columns;
    size_t column = index % grid->columns;

    return geo_rounded((struct geo_point){
        fmax(-90, fmin(90, grid->south_west.latitude_deg + grid->row_step_deg * (double)row)),
        wrapped_deg(grid->south_west.longitude_deg + grid->column_step_deg * (double)column),
    });
}

/* Gives the first of the two rows or columns that lie round `position`, which counts them, and
 * returns the weight of the second. A grid has at least two of each. */
static double locate(double position, size_t count, size_t *first)
{
    position = fmax(0, fmin((double)(count - 1), position));
    *first = (size_t)fmin(floor(position), (double)(count - 2));
    return position - (double)*first;
}

double field_grid_interpolate(const struct field_grid *grid, const double *values,
                              struct geo_point place)
{
    size_t row;
    size_t column;
    double north = locate((place.latitude_deg - grid->south_west.latitude_deg) / grid->row_step_deg,
                          grid->rows, &row);
    double east = locate(wrapped_deg(place.longitude_deg - grid->south_west.longitude_deg) /
                             grid->column_step_deg,
                         grid->columns, &column);
    const double *below = values + row * grid->columns + column;
    const double *above = below + grid->columns;

    return (1 - north) * ((1 - east) * below[0] + east * below[1]) +
           north * ((1 - east) * above[0] + east * above[1]);
}

json_t *field_grid_to_json(const struct field_grid *grid)
{
    struct geo_point first = field_grid_cell(grid, 0);
    struct geo_point last = field_grid_cell(grid, field_grid_cell_count(grid) - 1);

    return json_pack("{s:f, s:f, s:f, s:f, s:I, s:I, s:f}", "south", first.latitude_deg, "west",
                     first.longitude_deg, "north", last.latitude_deg, "east", last.longitude_deg,
                     "rows", (json_int_t)grid->rows, "columns", (json_int_t)grid->columns,
                     "spacing", grid->spacing_m);
}
