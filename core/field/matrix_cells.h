/* Arithmetic on a matrix cell by cell, and sums of its cells. */
#pragma once

#include <lauxlib.h>

extern const luaL_Reg MATRIX_CELL_FUNCTIONS[];
extern const luaL_Reg MATRIX_CELL_OPERATORS[];
