#include "core/field/matrix_algebra.h"

#include <cblas.h>
#include <f77blas.h>
#include <math.h>
#include <string.h>

#include "core/field/matrix.h"
#include "core/script/watchdog.h"

enum { PRODUCTS_PER_STEP = 16 };

/* The library must not be abandoned half way, so its work is charged in advance. Debian may have
 * swapped in a build with threads, whose results would depend on the number of processors. */
static void enter_library(lua_State *lua, size_t a, size_t b, size_t c)
{
    matrix_charge(lua, (double)a * (double)b * (double)c / PRODUCTS_PER_STEP);
    watchdog_hold(true);
    openblas_set_num_threads(1);
}

static void leave_library(void)
{
    watchdog_hold(false);
}

/* BLAS refuses a row length of 0, even when there is nothing to do. */
static int stride_of(const struct matrix *matrix)
{
    return matrix->columns ? (int)matrix->columns : 1;
}

static struct matrix *push_copy(lua_State *lua, const struct matrix *matrix)
{
    struct matrix *copy = matrix_push(lua, matrix->rows, matrix->columns);

    memcpy(copy->cells, matrix->cells, matrix_size(matrix) * sizeof *matrix->cells);
    return copy;
}

static const struct matrix *check_square(lua_State *lua, int argument)
{
    const struct matrix *matrix = matrix_check(lua, argument);

    if (matrix->rows != matrix->columns) {
        luaL_error(lua, "a matrix of %I by %I is not square", (lua_Integer)matrix->rows,
                   (lua_Integer)matrix->columns);
    }
    return matrix;
}

static int dot(lua_State *lua)
{
    const struct matrix *a = matrix_check(lua, 1);
    const struct matrix *b = matrix_check(lua, 2);

    if (a->columns != b->rows) {
        matrix_refuse_shapes(lua, "multiply", a, b);
    }
    struct matrix *result = matrix_push(lua, a->rows, b->columns);
    memset(result->cells, 0, matrix_size(result) * sizeof *result->cells);
    enter_library(lua, a->rows, a->columns, b->columns);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)a->rows, (int)b->columns,
                (int)a->columns, 1, a->cells, stride_of(a), b->cells, stride_of(b), 1,
                result->cells, stride_of(result));
    leave_library();
    return 1;
}

static int diagonal(lua_State *lua)
{
    const struct matrix *matrix = check_square(lua, 1);
    struct matrix *result = matrix_push(lua, matrix->rows, 1);

    for (size_t i = 0; i < matrix->rows; i++) {
        result->cells[i] = matrix->cells[i * matrix->columns + i];
    }
    return 1;
}

static int add_diagonal(lua_State *lua)
{
    const struct matrix *matrix = check_square(lua, 1);
    const struct matrix *addend = matrix_check(lua, 2);
    size_t count = matrix_size(addend);

    if (count != 1 && count != matrix->rows) {
        matrix_refuse_shapes(lua, "add a diagonal with", matrix, addend);
    }
    struct matrix *result = push_copy(lua, matrix);
    for (size_t i = 0; i < matrix->rows; i++) {
        result->cells[i * matrix->columns + i] += addend->cells[count == 1 ? 0 : i];
    }
    return 1;
}

static int cholesky(lua_State *lua)
{
    const struct matrix *matrix = check_square(lua, 1);
    struct matrix *factor = matrix_push(lua, matrix->rows, matrix->rows);
    size_t size = matrix->rows;
    blasint order = (blasint)size;
    blasint stride = stride_of(factor);
    blasint failed_row;

    /* LAPACK stores columns where a matrix stores rows. It is quickest on its own lower triangle,
     * so that is factored and then mirrored. */
    memcpy(factor->cells, matrix->cells, matrix_size(matrix) * sizeof *matrix->cells);
    enter_library(lua, size, size, size / 3);
    BLASFUNC(dpotrf)("L", &order, factor->cells, &stride, &failed_row);
    leave_library();
    for (size_t row = 0; row < size; row++) {
        if (!failed_row && !isfinite(factor->cells[row * size + row])) {
            failed_row = (blasint)row + 1;
        }
        for (size_t at = 0; at < row; at++) {
            factor->cells[row * size + at] = factor->cells[at * size + row];
            factor->cells[at * size + row] = 0;
        }
    }
    if (failed_row) {
        luaL_error(lua,
                   "the matrix is not positive definite at row %d; look for a NaN, or add noise to "
                   "its diagonal",
                   (int)failed_row);
    }
    return 1;
}

static int solve_triangle(lua_State *lua, enum CBLAS_TRANSPOSE transpose)
{
    const struct matrix *factor = check_square(lua, 1);
    const struct matrix *right = matrix_check(lua, 2);

    if (factor->rows != right->rows) {
        matrix_refuse_shapes(lua, "solve with", factor, right);
    }
    struct matrix *result = push_copy(lua, right);
    enter_library(lua, factor->rows, factor->rows / 2, right->columns);
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, transpose, CblasNonUnit, (int)result->rows,
                (int)result->columns, 1, factor->cells, stride_of(factor), result->cells,
                stride_of(result));
    leave_library();
    return 1;
}

static int solve_lower(lua_State *lua)
{
    return solve_triangle(lua, CblasNoTrans);
}

static int solve_transposed(lua_State *lua)
{
    return solve_triangle(lua, CblasTrans);
}

const luaL_Reg MATRIX_ALGEBRA_FUNCTIONS[] = {
    { "dot", dot },
    { "diagonal", diagonal },
    { "add_diagonal", add_diagonal },
    { "cholesky", cholesky },
    { "solve_lower", solve_lower },
    { "solve_transposed", solve_transposed },
    { NULL, NULL },
};
