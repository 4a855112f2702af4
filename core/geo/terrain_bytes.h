/* A terrain as bytes that read the same on every machine. All numbers are little-endian: the
 * latitude and longitude of the south-west corner and the cell's size as doubles, the rows and the
 * columns as 32-bit integers, and then each cell's mean, lowest and highest altitude as floats. */
#pragma once

#include "core/base/buffer.h"
#include "core/geo/terrain.h"

void terrain_bytes_write(const struct terrain *terrain, struct buffer *output);

/* Checks the bytes, so they may come from anywhere. The caller frees the terrain. */
bool terrain_bytes_read(const void *bytes, size_t length, struct terrain *terrain,
                        struct error *err);
