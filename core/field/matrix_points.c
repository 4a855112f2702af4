#include "core/field/matrix_points.h"

#include <math.h>

#include "core/field/matrix.h"

static double squared_distance(const double *a, const double *b, size_t dimensions)
{
    double total = 0;

    for (size_t i = 0; i < dimensions; i++) {
        total += (a[i] - b[i]) * (a[i] - b[i]);
    }
    return total;
}

static int distances(lua_State *lua)
{
    const struct matrix *a = matrix_check(lua, 1);
    const struct matrix *b = matrix_check(lua, 2);
    size_t dimensions = a->columns;

    if (b->columns != dimensions) {
        matrix_refuse_shapes(lua, "measure distances between", a, b);
    }
    struct matrix *result = matrix_push(lua, a->rows, b->rows);
    matrix_charge(lua, (double)matrix_size(result) * (double)dimensions);
    for (size_t i = 0; i < a->rows; i++) {
        /* Among one set of points, each distance is needed twice. */
        for (size_t j = a == b ? i : 0; j < b->rows; j++) {
            double distance = sqrt(
                squared_distance(a->cells + i * dimensions, b->cells + j * dimensions, dimensions));
            result->cells[i * b->rows + j] = distance;
            if (a == b) {
                result->cells[j * b->rows + i] = distance;
            }
        }
    }
    return 1;
}

/* Farthest-point sampling, in which each point's distance is multiplied by its weight. */
static int spread_out(lua_State *lua)
{
    const struct matrix *points = matrix_check(lua, 1);
    lua_Integer most = luaL_checkinteger(lua, 2);
    const struct matrix *weights = matrix_check(lua, 3);
    size_t dimensions = points->columns;

    luaL_argcheck(lua, most >= 0, 2, "must not be negative");
    luaL_argcheck(lua, matrix_size(weights) == points->rows, 3, "needs one weight for each row");
    size_t count = (lua_Unsigned)most < points->rows ? (size_t)most : points->rows;
    /* The weighted square of the distance to the nearest chosen point, or -1 once it is chosen. */
    double *gaps = matrix_push(lua, points->rows, 1)->cells;
    struct matrix *chosen = matrix_push(lua, count, 1);
    size_t next = 0;

    matrix_charge(lua, (double)count * (double)(matrix_size(points) + points->rows));
    for (size_t i = 0; i < points->rows; i++) {
        gaps[i] = INFINITY;
        next = weights->cells[i] > weights->cells[next] ? i : next;
    }
    for (size_t taken = 0; taken < count; taken++) {
        const double *newest = points->cells + next * dimensions;
        double widest = -1;
        chosen->cells[taken] = (double)next + 1;
        gaps[next] = -1;
        for (size_t i = 0; i < points->rows; i++) {
            double gap = weights->cells[i] * weights->cells[i] *
                         squared_distance(points->cells + i * dimensions, newest, dimensions);
            gaps[i] = gap < gaps[i] ? gap : gaps[i];
            if (gaps[i] > widest) {
                widest = gaps[i];
                next = i;
            }
        }
    }
    return 1;
}

const luaL_Reg MATRIX_POINT_FUNCTIONS[] = {
    { "distances", distances },
    { "spread_out", spread_out },
    { NULL, NULL },
};
