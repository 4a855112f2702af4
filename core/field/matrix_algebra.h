/* Products, Cholesky factors and solutions, by OpenBLAS. Only a program that runs models links that
 * library. */
#pragma once

#include <lauxlib.h>

extern const luaL_Reg MATRIX_ALGEBRA_FUNCTIONS[];
