#include "sql/db/mbtiles.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "sql/db/open.h"
#include "sql/db/query.h"

static struct db *open_tiles(const char *path, struct error *err)
{
    static const struct db_format format = { "PRAGMA trusted_schema = OFF", .read_only = true,
                                             .ignores_version = true };

    return db_open(path, &format, err);
}

static bool fail_as_bad_file(const char *path, struct error *err)
{
    const struct error cause = *err;

    return FAIL(err, ERROR_UNAVAILABLE, "bad_mbtiles", "%s cannot be read as an MBTiles file: %s",
                path, cause.message);
}

/* The type is detected from the image's first bytes, because the file's metadata is often missing
 * or wrong. */
static bool detect_media_type(const void *bytes, size_t length, const char **media_type,
                              struct error *err)
{
    static const char *const kinds[][2] = { { "\x89PNG", "image/png" },
                                            { "\xFF\xD8\xFF", "image/jpeg" },
                                            { "RIFF", "image/webp" } };

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (length >= strlen(kinds[i][0]) && memcmp(bytes, kinds[i][0], strlen(kinds[i][0])) == 0) {
            *media_type = kinds[i][1];
            return true;
        }
    }
    return FAIL(err, ERROR_INVALID, "bad_mbtiles",
                "its tiles must be PNG, JPEG or WebP pictures, not vectors");
}

json_t *mbtiles_describe(const char *path, struct error *err)
{
    struct db *db = open_tiles(path, err);
    json_t *described = NULL;
    const char *media_type;
    char attribution[512];
    size_t length;
    bool ok = db;

    if (db) {
        struct db_rows rows = db_query(
            db,
            "SELECT (SELECT min(zoom_level) FROM tiles), (SELECT max(zoom_level) FROM tiles),"
            " (SELECT value FROM metadata WHERE name = 'attribution'),"
            " (SELECT tile_data FROM tiles LIMIT 1)",
            NULL);
        if (db_next(&rows)) {
            const void *sample = db_blob_at(&rows, 3, &length);
            ok = detect_media_type(sample, length, &media_type, err);
            text_copy(attribution, sizeof attribution, db_text_at(&rows, 2));
            described = json_pack("{s:I, s:I, s:s}", "minZoom", (json_int_t)db_integer_at(&rows, 0),
                                  "maxZoom", (json_int_t)db_integer_at(&rows, 1), "attribution",
                                  attribution);
        }
        ok = db_finish(&rows, err) && ok;
    }
    db_close(db);
    return json_keep_if(ok || fail_as_bad_file(path, err), described);
}

bool mbtiles_read(const char *path, int64_t zoom, int64_t column, int64_t row, struct buffer *image,
                  const char **media_type, struct error *err)
{
    struct db *db = open_tiles(path, err);
    size_t length;

    if (!db) {
        return fail_as_bad_file(path, err);
    }
    struct db_rows rows =
        db_query(db,
                 "SELECT tile_data FROM tiles"
                 " WHERE zoom_level = ?1 AND tile_column = ?2 AND tile_row = (1 << ?1) - 1 - ?3",
                 DB_VALUES(db_integer(zoom), db_integer(column), db_integer(row)));
    if (db_next(&rows)) {
        const void *bytes = db_blob_at(&rows, 0, &length);
        buffer_append(image, bytes, length);
    }
    bool ok =
        db_finish(&rows, err) &&
        (image->length == 0 || detect_media_type(image->data, image->length, media_type, err));
    db_close(db);
    return (ok || fail_as_bad_file(path, err)) &&
           (image->length > 0 ||
            FAIL(err, ERROR_NOT_FOUND, "unknown_tile", "there is no such tile"));
}
