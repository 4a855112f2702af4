#include "core/field/matrix_cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/field/matrix.h"
#include "core/script/watchdog.h"

/* What exp, log and pow cost beside an addition. */
enum { SLOW_STEPS = 10 };

/* An operand that has one row or one column is repeated to fit the other. This is inline so that
 * each operation gets a loop of its own. */
static inline int combine(lua_State *lua, double (*operation)(double, double), double steps)
{
    const struct matrix *a = matrix_check(lua, 1);
    const struct matrix *b = matrix_check(lua, 2);
    size_t rows = a->rows == 1 ? b->rows : a->rows;
    size_t columns = a->columns == 1 ? b->columns : a->columns;

    if ((b->rows != rows && b->rows != 1) || (b->columns != columns && b->columns != 1)) {
        matrix_refuse_shapes(lua, "combine", a, b);
    }
    double *next = matrix_push(lua, rows, columns)->cells;
    matrix_charge(lua, steps * (double)(rows * columns));
    size_t a_step = a->columns != 1;
    size_t b_step = b->columns != 1;
    for (size_t row = 0; row < rows; row++) {
        const double *a_row = a->cells + (a->rows == 1 ? 0 : row * a->columns);
        const double *b_row = b->cells + (b->rows == 1 ? 0 : row * b->columns);
        for (size_t at = 0; at < columns; at++) {
            *next++ = operation(a_row[at * a_step], b_row[at * b_step]);
        }
    }
    return 1;
}

static inline int apply(lua_State *lua, double (*operation)(double), double steps)
{
    const struct matrix *matrix = matrix_check(lua, 1);
    struct matrix *result = matrix_push(lua, matrix->rows, matrix->columns);
    size_t size = matrix_size(matrix);

    matrix_charge(lua, steps * (double)size);
    for (size_t i = 0; i < size; i++) {
        result->cells[i] = operation(matrix->cells[i]);
    }
    return 1;
}

#define BINARY(name, steps, expression)                                                            \
    static double name##_cell(double a, double b)                                                  \
    {                                                                                              \
        return expression;                                                                         \
    }                                                                                              \
    static int name##_cells(lua_State *lua)                                                        \
    {                                                                                              \
        return combine(lua, name##_cell, steps);                                                   \
    }

#define UNARY(name, steps, expression)                                                             \
    static double name##_cell(double a)                                                            \
    {                                                                                              \
        return expression;                                                                         \
    }                                                                                              \
    static int name##_cells(lua_State *lua)                                                        \
    {                                                                                              \
        return apply(lua, name##_cell, steps);                                                     \
    }

BINARY(add, 0, a + b)
BINARY(subtract, 0, a - b)
BINARY(multiply, 0, (a * b))
BINARY(divide, 0, a / b)
BINARY(power, SLOW_STEPS, b == 2 ? a * a : pow(a, b))
BINARY(at_least, 0, a < b ? b : a)
BINARY(at_most, 0, a > b ? b : a)
BINARY(above, 0, a > b)
BINARY(below, 0, a < b)
UNARY(negate, 0, -a)
UNARY(abs, 0, fabs(a))
UNARY(floor, 0, floor(a))
UNARY(sqrt, 0, sqrt(a))
UNARY(exp, SLOW_STEPS, exp(a))
UNARY(log, SLOW_STEPS, log(a))

static int interpolate(lua_State *lua)
{
    const struct matrix *matrix = matrix_check(lua, 1);
    const struct matrix *curve = matrix_check(lua, 2);
    double step = luaL_checknumber(lua, 3);

    luaL_argcheck(lua, matrix_size(curve) >= 2, 2, "needs at least two values");
    luaL_argcheck(lua, step > 0, 3, "must be above 0");
    struct matrix *result = matrix_push(lua, matrix->rows, matrix->columns);
    size_t size = matrix_size(matrix);
    const double *values = curve->cells;
    long last = (long)matrix_size(curve) - 1;
    double per_step = 1 / step;

    matrix_charge(lua, (double)size);
    for (size_t i = 0; i < size; i++) {
        double position = matrix->cells[i] * per_step;
        if (position >= 0 && position < (double)last) {
            long at = (long)position;
            result->cells[i] = values[at] + (position - (double)at) * (values[at + 1] - values[at]);
        } else {
            result->cells[i] = isnan(position) ? NAN : values[position < 0 ? 0 : last];
        }
    }
    return 1;
}

static const struct matrix *check_charged(lua_State *lua)
{
    const struct matrix *matrix = matrix_check(lua, 1);

    matrix_charge(lua, (double)matrix_size(matrix));
    return matrix;
}

static double total_of(const double *cells, size_t count)
{
    double total = 0;

    for (size_t i = 0; i < count; i++) {
        total += cells[i];
    }
    return total;
}

static int sum(lua_State *lua)
{
    const struct matrix *matrix = check_charged(lua);

    lua_pushnumber(lua, total_of(matrix->cells, matrix_size(matrix)));
    return 1;
}

static int column_sums(lua_State *lua)
{
    const struct matrix *matrix = check_charged(lua);
    struct matrix *result = matrix_push(lua, 1, matrix->columns);

    memset(result->cells, 0, result->columns * sizeof *result->cells);
    for (size_t row = 0; row < matrix->rows; row++) {
        for (size_t at = 0; at < matrix->columns; at++) {
            result->cells[at] += matrix->cells[row * matrix->columns + at];
        }
    }
    return 1;
}

static const struct matrix *check_not_empty(lua_State *lua)
{
    const struct matrix *matrix = check_charged(lua);

    luaL_argcheck(lua, matrix_size(matrix) > 0, 1, "the matrix is empty");
    return matrix;
}

static int mean(lua_State *lua)
{
    const struct matrix *matrix = check_not_empty(lua);
    size_t size = matrix_size(matrix);

    lua_pushnumber(lua, total_of(matrix->cells, size) / (double)size);
    return 1;
}

static int push_extreme(lua_State *lua, double sign)
{
    const struct matrix *matrix = check_not_empty(lua);
    size_t best = 0;

    for (size_t i = 1; i < matrix_size(matrix); i++) {
        if (sign * matrix->cells[i] > sign * matrix->cells[best] || isnan(matrix->cells[best])) {
            best = i;
        }
    }
    lua_pushnumber(lua, matrix->cells[best]);
    lua_pushinteger(lua, (lua_Integer)best + 1);
    return 2;
}

static int least(lua_State *lua)
{
    return push_extreme(lua, -1);
}

static int greatest(lua_State *lua)
{
    return push_extreme(lua, 1);
}

/* NaN comes last. */
static int compare_cells(const void *first, const void *second)
{
    double a = *(const double *)first;
    double b = *(const double *)second;

    return isnan(a) || isnan(b) ? !isnan(b) - !isnan(a) : (a > b) - (a < b);
}

static int sorted(lua_State *lua)
{
    const struct matrix *matrix = matrix_check(lua, 1);
    size_t size = matrix_size(matrix);
    struct matrix *result = matrix_push(lua, size, 1);

    matrix_charge(lua, SLOW_STEPS * (double)size * log2((double)size + 1));
    memcpy(result->cells, matrix->cells, size * sizeof *matrix->cells);
    watchdog_hold(true); /* qsort allocates */
    qsort(result->cells, size, sizeof *result->cells, compare_cells);
    watchdog_hold(false);
    return 1;
}

const luaL_Reg MATRIX_CELL_FUNCTIONS[] = {
    { "at_least", at_least_cells },
    { "at_most", at_most_cells },
    { "above", above_cells },
    { "below", below_cells },
    { "abs", abs_cells },
    { "floor", floor_cells },
    { "sqrt", sqrt_cells },
    { "exp", exp_cells },
    { "log", log_cells },
    { "interpolate", interpolate },
    { "sum", sum },
    { "column_sums", column_sums },
    { "mean", mean },
    { "min", least },
    { "max", greatest },
    { "sorted", sorted },
    { NULL, NULL },
};

const luaL_Reg MATRIX_CELL_OPERATORS[] = {
    { "__add", add_cells },
    { "__sub", subtract_cells },
    { "__mul", multiply_cells },
    { "__div", divide_cells },
    { "__pow", power_cells },
    { "__unm", negate_cells },
    { NULL, NULL },
};
