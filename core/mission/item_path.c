#include "core/mission/item_path.h"

#include "core/base/fields.h"
#include "core/base/memory.h"

double item_path_length_m(const struct item_path *path)
{
    return geo_path_length_m(path->places, path->count);
}

struct geo_point item_path_finish(const struct item_path *path, struct geo_point point)
{
    return path->count > 0 ? path->places[path->count - 1] : point;
}

json_t *item_path_to_json(const struct item_path *path)
{
    json_t *list = path->count > 0 ? json_array() : NULL;

    for (size_t i = 0; i < path->count; i++) {
        json_array_append_new(list,
                              json_pack("{s:f, s:f}", "latitude", path->places[i].latitude_deg,
                                        "longitude", path->places[i].longitude_deg));
    }
    return list;
}

static bool read_place(json_t *json, struct geo_point *place, struct error *err)
{
    const struct field fields[] = { FIELD_PLACE(*place) };

    *place = GEO_NOWHERE;
    return fields_read(json, "place", fields, COUNT_OF(fields), err) &&
           (geo_is_valid(*place) || FAIL(err, ERROR_INVALID, "missing_field",
                                         "each place of a path needs a latitude and a longitude"));
}

bool item_path_from_json(json_t *list, struct item_path *path, struct error *err)
{
    size_t count = json_array_size(list);

    path->count = 0;
    if (list && (count < 2 || count > WORK_MAX_PATH)) {
        return FAIL(err, ERROR_INVALID, "bad_field",
                    "a point's path must be a list of 2 to %d places", WORK_MAX_PATH);
    }
    for (size_t i = 0; i < count; i++) {
        if (!read_place(json_array_get(list, i), &path->places[i], err)) {
            return false;
        }
    }
    path->count = count;
    return true;
}
