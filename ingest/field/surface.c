#include "ingest/field/surface.h"

#include <stdlib.h>

#include "core/base/memory.h"

enum { DEVIATION_DIGITS = 3, MOST_VALUE_DIGITS = 12 };

static int leading_place(double number)
{
    return (int)floor(log10(fabs(number)));
}

/* Rounds to a multiple of ten to the power of `place`. Adding 0 turns -0 into 0. */
static double round_at(double number, int place)
{
    double scale = pow(10, abs(place));
    double rounded = place < 0 ? round(number * scale) / scale : round(number / scale) * scale;

    return isfinite(rounded) ? rounded + 0.0 : number;
}

struct surface_value surface_round(struct surface_value exact)
{
    int finest = exact.value != 0 ? leading_place(exact.value) + 1 - MOST_VALUE_DIGITS : 0;
    int place =
        exact.deviation > 0 ? leading_place(exact.deviation) + 1 - DEVIATION_DIGITS : finest;

    return (struct surface_value){
        round_at(exact.value, exact.value != 0 && place < finest ? finest : place),
        round_at(exact.deviation, place),
    };
}

static bool lay_grid_over_readings(struct field_grid *grid, const struct field_readings *readings,
                                   double spacing_m, struct error *err)
{
    struct geo_point *places = memory_new(readings->count, sizeof *places);

    for (size_t i = 0; i < readings->count; i++) {
        places[i] = readings->items[i].place;
    }
    bool ok = field_grid_over_places(places, readings->count, spacing_m, grid, err);
    free(places);
    return ok;
}

bool surface_prepare(struct surface *surface, const struct question *question,
                     const struct inputs *inputs, struct error *err)
{
    const struct field_readings *readings = &inputs->loaded.readings;

    return !question->has_grid ||
           (field_grid_over_site(inputs->site, question->spacing_m, &surface->grid, err) &&
            (field_grid_cell_count(&surface->grid) > 0 || readings->count == 0 ||
             lay_grid_over_readings(&surface->grid, readings, question->spacing_m, err)));
}

/* The model's places are the grid's cells, and then the points or the cells of `support`. */
static void take_values(struct surface *surface, const struct inputs *inputs,
                        const struct field_grid *support)
{
    const double *values = surface->estimate.values;
    const double *deviations = surface->estimate.deviations;

    surface->cells = memory_new(surface->cell_count, sizeof *surface->cells);
    for (size_t i = 0; i < surface->cell_count; i++) {
        surface->cells[i] = surface_round((struct surface_value){ values[i], deviations[i] });
    }
    values += surface->cell_count;
    deviations += surface->cell_count;
    surface->points = memory_new(surface->point_count, sizeof *surface->points);
    for (size_t i = 0; i < surface->point_count; i++) {
        struct geo_point place = inputs->places[i];
        surface->points[i] = surface_round((struct surface_value){
            support ? field_grid_interpolate(support, values, place) : values[i],
            support ? field_grid_interpolate(support, deviations, place) : deviations[i],
        });
    }
}

bool surface_estimate(struct surface *surface, const struct question *question,
                      const struct inputs *inputs, const struct model_choice *model,
                      struct error *err)
{
    surface->point_count = question->has_points ? inputs->place_count : 0;
    surface->cell_count = field_grid_cell_count(&surface->grid);

    bool is_exact = surface->point_count <= SURFACE_MAX_EXACT_POINTS;
    struct field_grid support = is_exact ? (struct field_grid){ 0 }
                                         : field_grid_finest(inputs->places, surface->point_count);
    size_t cells = surface->cell_count;
    size_t count = cells + (is_exact ? surface->point_count : field_grid_cell_count(&support));
    struct geo_point *places = memory_new(count + 1, sizeof *places);

    for (size_t i = 0; i < cells; i++) {
        places[i] = field_grid_cell(&surface->grid, i);
    }
    for (size_t i = 0; cells + i < count; i++) {
        places[cells + i] = is_exact ? inputs->places[i] : field_grid_cell(&support, i);
    }
    /* A site with no points still has a motion, and a model may count on having a place. */
    places[count] = inputs->loaded.readings.items[0].place;

    const struct model_input input = {
        .model = model->name,
        .bundle = model->bundle,
        .readings = inputs->loaded.readings,
        .query = { inputs->time_ms, places, count ? count : 1, &question->ahead_s, 1 },
    };
    bool ok = model_call(&input, &surface->estimate_storage, &surface->estimate, err);
    if (ok) {
        take_values(surface, inputs, is_exact ? NULL : &support);
    }
    free(places);
    return ok;
}

void surface_release(struct surface *surface)
{
    free(surface->points);
    free(surface->cells);
    buffer_free(&surface->estimate_storage);
}
