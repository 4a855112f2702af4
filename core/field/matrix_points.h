/* Operations on a matrix whose rows are points, in any number of dimensions. */
#pragma once

#include <lauxlib.h>

extern const luaL_Reg MATRIX_POINT_FUNCTIONS[];
