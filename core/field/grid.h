/* The grid on which a field is drawn: square cells, row by row from the south-west. The estimate
 * and the simulated sky use the same grid, so that they can be compared cell by cell. */
#pragma once

#include "core/base/json.h"
#include "core/site/site.h"

enum { FIELD_GRID_MAX_CELLS = 10000 };

struct field_grid {
    struct geo_point south_west; /* the centre of the first cell */
    double row_step_deg;
    double column_step_deg;
    size_t rows;
    size_t columns;
    double spacing_m;
};

/* Lays a grid over at least one place. A spacing of 0 picks a round spacing that gives about 1,600
 * cells. A spacing that gives too many cells is "grid_too_fine". */
bool field_grid_over_places(const struct geo_point *places, size_t count, double spacing_m,
                            struct field_grid *grid, struct error *err);

/* The grid over at least one place that has as many cells as a grid may have. */
struct field_grid field_grid_finest(const struct geo_point *places, size_t count);

/* As field_grid_over_places, over the site's points and fences. A site with neither gives a grid of
 * no cells. */
bool field_grid_over_site(const struct site *site, double spacing_m, struct field_grid *grid,
                          struct error *err);

/* Reads the value of a `grid` parameter, which is metres. "auto" and "" give a spacing of 0. */
bool field_grid_read_spacing(const char *text, double *spacing_m, struct error *err);

size_t field_grid_cell_count(const struct field_grid *grid);
struct geo_point field_grid_cell(const struct field_grid *grid, size_t index);

/* Interpolates bilinearly among `values`, which has a value for each cell. A place outside the grid
 * gets the value at the nearest edge. */
double field_grid_interpolate(const struct field_grid *grid, const double *values,
                              struct geo_point place);

/* Returns a new {"south", "west", "north", "east", "rows", "columns", "spacing"}. */
json_t *field_grid_to_json(const struct field_grid *grid);
