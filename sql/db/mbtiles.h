/* Reads map tiles from a user's MBTiles file. Each call opens the file again, so the file can be
 * replaced while the server runs. */
#pragma once

#include "core/base/json.h"

/* Returns {"minZoom", "maxZoom", "attribution"} as a new reference, or NULL on failure. */
json_t *mbtiles_describe(const char *path, struct error *err);

/* Appends the tile to `image`. Rows count from the north, as in a tile's URL. Fails as
 * "unknown_tile" if the file lacks the tile. */
bool mbtiles_read(const char *path, int64_t zoom, int64_t column, int64_t row, struct buffer *image,
                  const char **media_type, struct error *err);
