#include "core/gdal/elevation_model.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/formats/file_name.h"
#include "core/geo/terrain_bytes.h"

static bool decode(const char *text, struct terrain *terrain, struct error *err)
{
    size_t text_length = strlen(text);
    unsigned char *bytes = memory_new(text_length, 1);
    size_t length;
    bool is_decoded = sodium_base642bin(bytes, text_length, text, text_length, NULL, &length, NULL,
                                        sodium_base64_VARIANT_ORIGINAL) == 0;
    bool ok = terrain_bytes_read(bytes, is_decoded ? length : 0, terrain, err);

    free(bytes);
    return ok;
}

json_t *elevation_model_read(const struct elevation_model *model, struct geo_point south_west,
                             struct geo_point north_east, struct terrain *terrain,
                             struct error *err)
{
    if (lseek(model->files.fds[0], 0, SEEK_END) > ELEVATION_MODEL_MAX_BYTES) {
        error_set(err, ERROR_TOO_LARGE, "too_large",
                  "the file is larger than %d MB; cut it to the site, or compress it",
                  ELEVATION_MODEL_MAX_BYTES >> 20);
        return NULL;
    }
    json_t *options =
        json_pack("{s:s*, s:s*}", "crs", model->crs, "altitudeUnit", model->altitude_unit);
    if (!options) {
        error_set(err, ERROR_INVALID, "bad_option",
                  "the projection and the unit must be UTF-8 text");
        return NULL;
    }
    if (geo_is_valid(south_west)) {
        json_attach(options, "box",
                    json_pack("[ffff]", south_west.latitude_deg, south_west.longitude_deg,
                              north_east.latitude_deg, north_east.longitude_deg));
    }
    json_t *reply = gdal_call("elevation", &model->files, options, err);
    json_t *notes = NULL;
    if (reply && decode(json_text_at(reply, "terrain"), terrain, err)) {
        notes = json_array();
        json_array_extend(notes, json_object_get(reply, "notes"));
    }
    json_decref(reply);
    return notes;
}

bool elevation_model_is_raster_name(const char *path)
{
    static const char *const ENDINGS[] = { ".tif", ".tiff", ".hgt", ".asc" };
    const char *name = basename(path);

    /* macOS adds a hidden file of the same name for each file that it zips. */
    for (size_t i = 0; *name != '.' && i < COUNT_OF(ENDINGS); i++) {
        if (file_name_ends_with(name, ENDINGS[i])) {
            return true;
        }
    }
    return false;
}
