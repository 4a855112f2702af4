/* Runs the model for a question's points and grid, and rounds its results. */
#pragma once

#include "core/field/grid.h"
#include "core/field/model_call.h"
#include "ingest/field/inputs.h"
#include "ingest/field/models.h"

/* With more points than this, the model runs on a grid, from which the points are interpolated. */
enum { SURFACE_MAX_EXACT_POINTS = 10000 };

struct surface_value {
    double value;
    double deviation;
};

/* A zeroed surface is that of a field with no readings. */
struct surface {
    struct surface_value *points; /* in the order of the inputs' places */
    size_t point_count;
    struct field_grid grid;
    struct surface_value *cells;
    size_t cell_count;
    struct field_estimate estimate; /* for its motion and its other findings */
    struct buffer estimate_storage;
};

/* Lays the grid, if the question has one. */
bool surface_prepare(struct surface *surface, const struct question *question,
                     const struct inputs *inputs, struct error *err);

/* The inputs must have a reading. The error is the script's. */
bool surface_estimate(struct surface *surface, const struct question *question,
                      const struct inputs *inputs, const struct model_choice *model,
                      struct error *err);

void surface_release(struct surface *surface);

/* Keeps three significant digits of the deviation, and the value's digits down to the same place.
 * This suits any scale. */
struct surface_value surface_round(struct surface_value exact);
