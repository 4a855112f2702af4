/* /map and /tile: the background map of the console. */
#include "fcgi/api/handlers.h"
#include "fcgi/http/reply.h"
#include "sql/db/mbtiles.h"

enum { MAX_ZOOM = 30 };

json_t *map_read(struct request *request, struct error *err)
{
    const struct settings *settings = request->worker->settings;
    json_t *tiles = NULL;

    if (settings->mbtiles) {
        if (!(tiles = mbtiles_describe(settings->mbtiles, err))) {
            return NULL;
        }
        json_attach(tiles, "url", json_string("tile/{z}/{x}/{y}"));
    } else if (settings->tile_url) {
        tiles = json_pack("{s:s, s:i, s:I}", "url", settings->tile_url, "minZoom", 0, "maxZoom",
                          (json_int_t)settings->tile_zoom);
    }
    json_attach(tiles, "attribution", json_string(settings->tile_attribution));
    return json_pack("{s:o?}", "tiles", tiles);
}

bool map_tile(struct request *request, struct error *err)
{
    const char *path = request->worker->settings->mbtiles;
    struct buffer image = { 0 };
    const char *media_type;
    int64_t zoom = 0;
    int64_t column = 0;
    int64_t row = 0;
    bool ok = (path || FAIL(err, ERROR_NOT_FOUND, "no_mbtiles",
                            "there are no tiles to serve, because mbtiles is not set")) &&
              request_integer(request, "z", 0, MAX_ZOOM, &zoom, err) &&
              request_integer(request, "x", 0, INT32_MAX, &column, err) &&
              request_integer(request, "y", 0, INT32_MAX, &row, err) &&
              mbtiles_read(path, zoom, column, row, &image, &media_type, err);

    if (ok) {
        buffer_append(reply_begin(request, HTTP_OK, media_type, ""), image.data, image.length);
    }
    buffer_free(&image);
    return ok;
}
