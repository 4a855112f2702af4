/* The matrices that a model computes with. They live in the script's own memory, and the work on
 * them counts against its instructions. Call these functions in a script_body. */
#pragma once

#include <lauxlib.h>
#include <stdbool.h>

struct matrix {
    size_t rows;
    size_t columns;
    double cells[]; /* row by row */
};

/* Creates the type, with the methods for reading and selecting cells. Pushes the table that holds
 * the functions, which are also every matrix's methods, and then the metatable. */
void matrix_open(lua_State *lua);

/* Pushes a matrix whose cells are not yet set. */
struct matrix *matrix_push(lua_State *lua, size_t rows, size_t columns);

size_t matrix_size(const struct matrix *matrix);

/* Returns NULL if the value is not a matrix. */
struct matrix *matrix_test(lua_State *lua, int index);

/* Returns the matrix at `index`, or raises a Lua error. A number, a list of numbers or a list of
 * rows is first replaced with a matrix. */
struct matrix *matrix_check(lua_State *lua, int index);

/* Counts that many simple steps, such as the addition of two cells, against the budget. */
void matrix_charge(lua_State *lua, double steps);

/* Raises an error which says that the two shapes do not suit the operation. */
int matrix_refuse_shapes(lua_State *lua, const char *operation, const struct matrix *a,
                         const struct matrix *b);
