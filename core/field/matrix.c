#include "core/field/matrix.h"

#include <math.h>
#include <string.h>

#include "core/script/host.h"

#define TYPE_NAME "matrix"

/* MAX_CELLS is far above any memory limit. It keeps sizes within the int that BLAS takes. */
enum { MAX_CELLS = 1 << 27, STEPS_PER_INSTRUCTION = 8 };

size_t matrix_size(const struct matrix *matrix)
{
    return matrix->rows * matrix->columns;
}

void matrix_charge(lua_State *lua, double steps)
{
    script_charge(lua, (long)(steps / STEPS_PER_INSTRUCTION));
}

struct matrix *matrix_push(lua_State *lua, size_t rows, size_t columns)
{
    if (rows > MAX_CELLS || columns > MAX_CELLS || (double)rows * (double)columns > MAX_CELLS) {
        luaL_error(lua, "a matrix of %I by %I is too large", (lua_Integer)rows,
                   (lua_Integer)columns);
    }
    struct matrix *matrix =
        lua_newuserdatauv(lua, sizeof *matrix + rows * columns * sizeof *matrix->cells, 0);
    matrix->rows = rows;
    matrix->columns = columns;
    luaL_setmetatable(lua, TYPE_NAME);
    matrix_charge(lua, (double)(rows * columns + rows + columns));
    return matrix;
}

struct matrix *matrix_test(lua_State *lua, int index)
{
    return luaL_testudata(lua, index, TYPE_NAME);
}

int matrix_refuse_shapes(lua_State *lua, const char *operation, const struct matrix *a,
                         const struct matrix *b)
{
    return luaL_error(lua, "cannot %s matrices of %I by %I and %I by %I", operation,
                      (lua_Integer)a->rows, (lua_Integer)a->columns, (lua_Integer)b->rows,
                      (lua_Integer)b->columns);
}

static void read_numbers(lua_State *lua, int list, double *numbers, size_t count)
{
    script_charge(lua, (long)count);
    for (size_t i = 0; i < count; i++) {
        if (lua_rawgeti(lua, list, (lua_Integer)i + 1) != LUA_TNUMBER) {
            luaL_error(lua, "item %I of the list is a %s, not a number", (lua_Integer)i + 1,
                       luaL_typename(lua, -1));
        }
        numbers[i] = lua_tonumber(lua, -1);
        lua_pop(lua, 1);
    }
}

static void push_from_table(lua_State *lua, int table)
{
    size_t rows = lua_rawlen(lua, table);
    bool has_rows = lua_rawgeti(lua, table, 1) == LUA_TTABLE;
    size_t columns = has_rows ? lua_rawlen(lua, -1) : 1;

    lua_pop(lua, 1);
    struct matrix *matrix = matrix_push(lua, rows, columns);
    if (!has_rows) {
        read_numbers(lua, table, matrix->cells, rows);
        return;
    }
    for (size_t row = 0; row < rows; row++) {
        if (lua_rawgeti(lua, table, (lua_Integer)row + 1) != LUA_TTABLE ||
            lua_rawlen(lua, -1) != columns) {
            luaL_error(lua, "row %I is not a list of %I numbers, as row 1 is", (lua_Integer)row + 1,
                       (lua_Integer)columns);
        }
        read_numbers(lua, -1, matrix->cells + row * columns, columns);
        lua_pop(lua, 1);
    }
}

struct matrix *matrix_check(lua_State *lua, int index)
{
    index = lua_absindex(lua, index);
    if (lua_type(lua, index) == LUA_TNUMBER) {
        matrix_push(lua, 1, 1)->cells[0] = lua_tonumber(lua, index);
        lua_replace(lua, index);
    } else if (lua_istable(lua, index)) {
        push_from_table(lua, index);
        lua_replace(lua, index);
    }
    return luaL_checkudata(lua, index, TYPE_NAME);
}

static size_t check_count(lua_State *lua, int argument)
{
    lua_Integer count = luaL_checkinteger(lua, argument);

    luaL_argcheck(lua, count >= 0, argument, "must not be negative");
    return (size_t)count;
}

/* Turns a position that counts from 1 into one that counts from 0. */
static size_t check_position(lua_State *lua, const char *what, double position, size_t count)
{
    if (!(position >= 1 && position <= (double)count && position == floor(position))) {
        luaL_error(lua, "there is no %s %s in a matrix that has %I", what,
                   fabs(position) <= MAX_CELLS && position == floor(position)
                       ? lua_pushfstring(lua, "%d", (int)position)
                       : lua_pushfstring(lua, "%f", position),
                   (lua_Integer)count);
    }
    return (size_t)position - 1;
}

static int from(lua_State *lua)
{
    matrix_check(lua, 1);
    lua_settop(lua, 1);
    return 1;
}

static int filled(lua_State *lua)
{
    double value = luaL_checknumber(lua, 3);
    struct matrix *result = matrix_push(lua, check_count(lua, 1), check_count(lua, 2));

    for (size_t i = 0; i < matrix_size(result); i++) {
        result->cells[i] = value;
    }
    return 1;
}

static int shape(lua_State *lua)
{
    const struct matrix *matrix = matrix_check(lua, 1);

    lua_pushinteger(lua, (lua_Integer)matrix->rows);
    lua_pushinteger(lua, (lua_Integer)matrix->columns);
    return 2;
}

static int get(lua_State *lua)
{
    const struct matrix *matrix = matrix_check(lua, 1);
    size_t row = check_position(lua, "row", luaL_checknumber(lua, 2), matrix->rows);
    size_t column = check_position(lua, "column", luaL_checknumber(lua, 3), matrix->columns);

    lua_pushnumber(lua, matrix->cells[row * matrix->columns + column]);
    return 1;
}

static int list(lua_State *lua)
{
    const struct matrix *matrix = matrix_check(lua, 1);

    script_charge(lua, (long)matrix_size(matrix));
    lua_createtable(lua, (int)matrix_size(matrix), 0);
    for (size_t i = 0; i < matrix_size(matrix); i++) {
        lua_pushnumber(lua, matrix->cells[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int rows(lua_State *lua)
{
    const struct matrix *matrix = matrix_check(lua, 1);
    const struct matrix *chosen = matrix_check(lua, 2);
    struct matrix *result = matrix_push(lua, matrix_size(chosen), matrix->columns);

    for (size_t i = 0; i < result->rows; i++) {
        size_t row = check_position(lua, "row", chosen->cells[i], matrix->rows);
        memcpy(result->cells + i * matrix->columns, matrix->cells + row * matrix->columns,
               matrix->columns * sizeof *matrix->cells);
    }
    return 1;
}

static int column(lua_State *lua)
{
    const struct matrix *matrix = matrix_check(lua, 1);
    size_t chosen = check_position(lua, "column", luaL_checknumber(lua, 2), matrix->columns);
    struct matrix *result = matrix_push(lua, matrix->rows, 1);

    for (size_t row = 0; row < matrix->rows; row++) {
        result->cells[row] = matrix->cells[row * matrix->columns + chosen];
    }
    return 1;
}

static int range(lua_State *lua)
{
    size_t first = check_count(lua, 1);
    size_t last = check_count(lua, 2);
    struct matrix *result = matrix_push(lua, last < first ? 0 : last - first + 1, 1);

    for (size_t i = 0; i < result->rows; i++) {
        result->cells[i] = (double)(first + i);
    }
    return 1;
}

static int find(lua_State *lua)
{
    const struct matrix *matrix = matrix_check(lua, 1);
    size_t count = 0;

    matrix_charge(lua, 2 * (double)matrix_size(matrix));
    for (size_t i = 0; i < matrix_size(matrix); i++) {
        count += matrix->cells[i] != 0;
    }
    double *next = matrix_push(lua, count, 1)->cells;
    for (size_t i = 0; i < matrix_size(matrix); i++) {
        if (matrix->cells[i] != 0) {
            *next++ = (double)i + 1;
        }
    }
    return 1;
}

static int beside(lua_State *lua)
{
    const struct matrix *first = matrix_check(lua, 1);
    int count = lua_gettop(lua);
    size_t columns = 0;

    for (int i = 1; i <= count; i++) {
        const struct matrix *part = matrix_check(lua, i);
        if (part->rows != first->rows) {
            matrix_refuse_shapes(lua, "join", first, part);
        }
        columns += part->columns;
    }
    double *corner = matrix_push(lua, first->rows, columns)->cells;
    for (int i = 1; i <= count; i++) {
        const struct matrix *part = lua_touserdata(lua, i);
        for (size_t row = 0; row < part->rows; row++) {
            for (size_t at = 0; at < part->columns; at++) {
                corner[row * columns + at] = part->cells[row * part->columns + at];
            }
        }
        corner += part->rows ? part->columns : 0;
    }
    return 1;
}

static int transpose(lua_State *lua)
{
    const struct matrix *matrix = matrix_check(lua, 1);
    struct matrix *result = matrix_push(lua, matrix->columns, matrix->rows);

    for (size_t row = 0; row < matrix->rows; row++) {
        for (size_t at = 0; at < matrix->columns; at++) {
            result->cells[at * matrix->rows + row] = matrix->cells[row * matrix->columns + at];
        }
    }
    return 1;
}

static int length(lua_State *lua)
{
    lua_pushinteger(lua, (lua_Integer)matrix_size(matrix_check(lua, 1)));
    return 1;
}

/* As in a list, a cell past the end is nil, so ipairs works. The upvalue has the methods. */
static int look_up(lua_State *lua)
{
    if (lua_type(lua, 2) != LUA_TNUMBER) {
        lua_rawget(lua, lua_upvalueindex(1));
        return 1;
    }
    const struct matrix *matrix = matrix_check(lua, 1);
    lua_Integer position = lua_tointeger(lua, 2);
    if (position < 1 || (lua_Unsigned)position > matrix_size(matrix)) {
        return 0;
    }
    lua_pushnumber(lua, matrix->cells[position - 1]);
    return 1;
}

static int refuse_change(lua_State *lua)
{
    return luaL_error(lua, "a matrix cannot be changed; fill a list, and use matrix.from(list)");
}

static int describe(lua_State *lua)
{
    const struct matrix *matrix = matrix_check(lua, 1);

    lua_pushfstring(lua, "matrix of %I by %I", (lua_Integer)matrix->rows,
                    (lua_Integer)matrix->columns);
    return 1;
}

void matrix_open(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        { "from", from },     { "filled", filled },       { "range", range },
        { "beside", beside }, { "shape", shape },         { "get", get },
        { "list", list },     { "rows", rows },           { "column", column },
        { "find", find },     { "transpose", transpose }, { NULL, NULL },
    };
    static const luaL_Reg metamethods[] = {
        { "__len", length },        { "__index", look_up }, { "__newindex", refuse_change },
        { "__tostring", describe }, { NULL, NULL },
    };

    luaL_newlib(lua, functions);
    luaL_newmetatable(lua, TYPE_NAME);
    lua_pushvalue(lua, -2);
    luaL_setfuncs(lua, metamethods, 1);
}
