/* GDAL reads any word in an ASCII grid as 0, and never counts the values, so a damaged grid would
 * give ground that is too low, or in the wrong place. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"

/* Fails unless the file has exactly `value_count` values after its header, and each is a number or
 * a word that GDAL takes for no data. */
bool ascii_grid_check(const char *path, uint64_t value_count, struct error *err);
