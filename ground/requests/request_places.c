#include "ground/requests/request_places.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/fields.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/site/site_json.h"
#include "ground/assign/policy/plan.h"
#include "sql/site/areas.h"
#include "sql/site/lookup.h"

enum { MAX_PATHS = 1000, MAX_PATH_PLACES = 20000, MAX_AREAS = 100 };

/* A place this near to the place before it adds nothing to a path. */
static const double SAME_PLACE_M = 0.5;

static bool is_all(const struct places_json *json)
{
    return json->points
               ? json_is_string(json->points) && strcmp(json_string_value(json->points), "all") == 0
               : json->is_watch;
}

static bool check_list(const json_t *list, const char *key, const char *example, size_t limit,
                       struct error *err)
{
    if (list && !json_is_array(list)) {
        return FAIL(err, ERROR_INVALID, "bad_field", "%s must be a list of %s", key, example);
    }
    return json_array_size(list) <= limit ||
           FAIL(err, ERROR_TOO_LARGE, "too_many_points", "%s has %zu entries, and the limit is %zu",
                key, json_array_size(list), limit);
}

static bool check_paths(const json_t *paths, struct error *err)
{
    size_t place_count = 0;

    for (size_t i = 0; i < json_array_size(paths); i++) {
        size_t count = json_array_size(json_array_get(paths, i));
        if (count < 2) {
            return FAIL(err, ERROR_INVALID, "bad_field",
                        "paths[%zu] must be a list of at least two places; one path is written as "
                        "[[1,2,3]]",
                        i);
        }
        place_count += count;
    }
    return place_count <= MAX_PATH_PLACES ||
           FAIL(err, ERROR_TOO_LARGE, "too_many_points",
                "the paths have %zu places, and the limit is %d", place_count, MAX_PATH_PLACES);
}

static bool check_shapes(const struct places_json *json, struct error *err)
{
    return (is_all(json) ||
            check_list(json->points, "points", "ids or names, such as [1,2,3], or \"all\"",
                       PLAN_MAX_POINTS, err)) &&
           check_list(json->paths, "paths", "paths, such as [[1,2,3]]", MAX_PATHS, err) &&
           check_paths(json->paths, err) &&
           check_list(json->areas, "areas", "ids or names, such as [1]", MAX_AREAS, err) &&
           (is_all(json) || json_array_size(json->points) > 0 || json_array_size(json->paths) > 0 ||
            json_array_size(json->areas) > 0 ||
            FAIL(err, ERROR_INVALID, "empty_request",
                 "the request names no points, paths or areas"));
}

/* Points given by coordinates, and the items of paths and areas, get their ids from their position
 * in the request. A site point must not have such an id. */
static bool check_id_is_not_reserved(const struct places_json *json, size_t point_count, int64_t id,
                                     struct error *err)
{
    uint64_t index = (uint64_t)(id - MISSION_COORDINATE_POINT_IDS - 1);
    bool has_items = json_array_size(json->paths) > 0 || json_array_size(json->areas) > 0;

    if (json_is_object(json_array_get(json->points, index))) {
        return FAIL(err, ERROR_INVALID, "bad_field",
                    "the id %" PRId64
                    " is reserved for the point given by coordinates in points[%" PRIu64 "]",
                    id, index);
    }
    return !has_items || index < point_count || index >= PLAN_MAX_POINTS ||
           FAIL(err, ERROR_INVALID, "bad_field",
                "the id %" PRId64 " is reserved for a part of a path or an area", id);
}

/* `value` is an id or a name. The caller frees the key. */
static char *key_of(const json_t *value)
{
    return json_is_string(value) ? text_format("=%s", json_string_value(value))
                                 : text_format("#%" PRId64, (int64_t)json_integer_value(value));
}

static bool gather(const json_t *list, const char *what, json_t *ids, json_t *names,
                   struct error *err)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *entry = json_array_get(list, i);
        int64_t id;
        if (json_is_string(entry)) {
            json_array_append(names, entry);
        } else if (json_is_array(entry)) {
            return FAIL(err, ERROR_INVALID, "bad_field",
                        "%s must be a point's id, a point's name, or an object with a latitude and "
                        "a longitude",
                        what);
        } else if (!json_is_object(entry)) {
            if (!json_to_id(entry, what, &id, err)) {
                return false;
            }
            json_array_append(ids, entry);
        }
    }
    return true;
}

/* Takes over the rows, which are NULL after a failure. */
static bool keep_found(struct request_places *places, json_t *rows, const char *column)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        char *key = key_of(json_object_get(json_array_get(rows, i), column));
        json_object_set(places->found, key, json_array_get(rows, i));
        free(key);
    }
    return json_discard(rows);
}

static bool look_up_points(struct request_places *places, const struct places_json *json,
                           struct db *db, struct error *err)
{
    json_t *ids = json_array();
    json_t *names = json_array();
    bool ok = gather(json->points, "each of points", ids, names, err);

    for (size_t i = 0; ok && i < json_array_size(json->paths); i++) {
        ok = gather(json_array_get(json->paths, i), "each place of a path", ids, names, err);
    }
    ok = ok && keep_found(places, lookup_points_by_id(db, ids, err), "id") &&
         keep_found(places, lookup_points_by_name(db, names, err), "name");
    json_decref(names);
    json_decref(ids);
    return ok;
}

static struct requested_point point_of_row(const json_t *row)
{
    const json_t *height = json_object_get(row, "height");
    const json_t *above_ground = json_object_get(row, "height_above_ground");

    height = above_ground ? above_ground : height;
    return (struct requested_point){
        .id = json_integer_at(row, "id"),
        .name = json_text_at(row, "name"),
        .place = { json_number_value(json_object_get(row, "latitude")),
                   json_number_value(json_object_get(row, "longitude")) },
        .height_m = height ? json_number_value(height) : NAN,
        .above_ground_m = json_number_value(above_ground),
    };
}

static bool find_point(const struct request_places *places, const json_t *entry,
                       struct requested_point *point, struct error *err)
{
    char *key = key_of(entry);
    const json_t *row = json_object_get(places->found, key);

    free(key);
    if (!row && json_is_string(entry)) {
        return FAIL(err, ERROR_NOT_FOUND, "unknown_point", "the site has no point called '%.60s'",
                    json_string_value(entry));
    }
    if (!row) {
        return FAIL(err, ERROR_NOT_FOUND, "unknown_point", "the site has no point %" PRId64,
                    (int64_t)json_integer_value(entry));
    }
    *point = point_of_row(row);
    return json_integer_at(row, "count") <= 1 ||
           FAIL(err, ERROR_INVALID, "ambiguous_name",
                "%" PRId64 " points are called '%.60s'; give the point's id",
                json_integer_at(row, "count"), point->name);
}

/* `list` names the list that holds the entry. A point given by coordinates gets no id here. */
static bool read_point(const struct request_places *places, json_t *entry, const char *list,
                       size_t index, struct requested_point *point, struct error *err)
{
    const struct field fields[] = {
        FIELD_PLACE(point->place),
        { "name", .text = &point->name, .limit = FIELD_NAME_BYTES },
        { "height", .real = &point->height_m, .min = -SITE_MAX_HEIGHT_M, .max = SITE_MAX_HEIGHT_M },
        { "heightAboveGround", .real = &point->above_ground_m, .min = 1, .max = SITE_MAX_HEIGHT_M },
    };

    *point = (struct requested_point){ .place = GEO_NOWHERE, .height_m = NAN };
    if (!json_is_object(entry)) {
        return find_point(places, entry, point, err);
    }
    if (!fields_read(entry, "point", fields, COUNT_OF(fields), err)) {
        return false;
    }
    if (point->above_ground_m && !isnan(point->height_m)) {
        return FAIL(err, ERROR_INVALID, "bad_field",
                    "%s[%zu] may have height or heightAboveGround, but not both", list, index);
    }
    point->height_m = point->above_ground_m ? point->above_ground_m : point->height_m;
    return geo_is_fix(point->place) ||
           FAIL(err, ERROR_INVALID, "missing_field", "%s[%zu] needs a latitude and a longitude",
                list, index);
}

static bool read_points(struct request_places *places, const struct places_json *json,
                        struct error *err)
{
    size_t count = json_array_size(json->points);

    places->points = memory_new(count, sizeof *places->points);
    places->point_count = count;
    for (size_t i = 0; i < count; i++) {
        json_t *entry = json_array_get(json->points, i);
        struct requested_point *point = &places->points[i];
        if (!check_id_is_not_reserved(json, count, json_integer_value(entry), err) ||
            !read_point(places, entry, "points", i, point, err) ||
            !check_id_is_not_reserved(json, count, point->id, err)) {
            return false;
        }
        point->id = point->id ? point->id : MISSION_COORDINATE_POINT_IDS + 1 + (int64_t)i;
    }
    return true;
}

static bool read_all_points(struct request_places *places, const struct places_json *json,
                            struct db *db, struct error *err)
{
    json_t *rows = json->is_watch ? lookup_scattered_points(db, PLAN_MAX_POINTS, err)
                                  : lookup_all_points(db, PLAN_MAX_POINTS + 1, err);
    size_t count = json_array_size(rows);
    bool ok = json_attach(places->found, "all", rows) &&
              (count > 0 || FAIL(err, ERROR_INVALID, "empty_request", "the site has no points")) &&
              (count <= PLAN_MAX_POINTS ||
               FAIL(err, ERROR_TOO_LARGE, "too_many_points",
                    "the site has more than %d points, which is the limit for one request",
                    PLAN_MAX_POINTS));

    places->points = memory_new(count, sizeof *places->points);
    places->point_count = count;
    for (size_t i = 0; ok && i < count; i++) {
        places->points[i] = point_of_row(json_array_get(rows, i));
        ok = check_id_is_not_reserved(json, count, places->points[i].id, err);
    }
    return ok;
}

static bool add_place(struct requested_path *path, const struct requested_point *point,
                      const char *list, bool has_height, struct error *err)
{
    if (path->count > 0 && geo_distance_m(path->places[0], point->place) > SITE_WIDEST_M) {
        return FAIL(err, ERROR_INVALID, "bad_field",
                    "%s reaches more than %d km from its start; are a latitude and a longitude "
                    "swapped?",
                    list, SITE_WIDEST_M / 1000);
    }
    if (!has_height && !isnan(path->height_m + point->height_m) &&
        path->is_above_ground != (point->above_ground_m > 0)) {
        return FAIL(err, ERROR_INVALID, "bad_field",
                    "%s has places with height and places with heightAboveGround; give the request "
                    "one or the other",
                    list);
    }
    path->is_above_ground |= point->above_ground_m > 0;
    if (!has_height && fabs(path->height_m - point->height_m) > 0) {
        return FAIL(
            err, ERROR_INVALID, "bad_field",
            "%s has places at %g m and at %g m, but a path is flown level; give the request "
            "a height",
            list, path->height_m, point->height_m);
    }
    path->height_m = fmax(path->height_m, point->height_m);
    if (path->count == 0 ||
        geo_distance_m(path->places[path->count - 1], point->place) >= SAME_PLACE_M) {
        path->places[path->count++] = point->place;
    }
    return true;
}

static bool read_path(struct request_places *places, const json_t *entries, bool has_height,
                      struct error *err)
{
    char *list = text_format("paths[%zu]", places->path_count);
    struct requested_path *path = &places->paths[places->path_count++];
    bool ok = true;

    path->places = memory_new(json_array_size(entries), sizeof *path->places);
    path->height_m = NAN;
    for (size_t i = 0; ok && i < json_array_size(entries); i++) {
        struct requested_point point;
        ok = read_point(places, json_array_get(entries, i), list, i, &point, err) &&
             add_place(path, &point, list, has_height, err);
    }
    ok = ok && (path->count >= 2 || FAIL(err, ERROR_INVALID, "bad_field",
                                         "%s has no length: all its places are the same", list));
    free(list);
    return ok;
}

static bool load_area(struct site *areas, const json_t *entry, struct db *db, struct error *err)
{
    size_t count = areas->area_count;
    int64_t id;

    if (!(json_is_string(entry) ? lookup_area_named(db, json_string_value(entry), &id, err)
                                : json_to_id(entry, "each of areas", &id, err))) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (areas->areas[i].id == id) {
            return true;
        }
    }
    return areas_load(db, id, areas, err) &&
           (areas->area_count > count ||
            FAIL(err, ERROR_NOT_FOUND, "unknown_area", "the site has no area %" PRId64, id));
}

static bool read_area(struct site *areas, json_t *entry, size_t index, struct db *db,
                      struct error *err)
{
    struct error why;

    if (!json_is_object(entry)) {
        if (!load_area(areas, entry, db, err)) {
            return false;
        }
    } else if (!site_add_json(areas, KIND_AREA, entry, &why)) {
        return FAIL(err, why.kind, why.code, "areas[%zu]: %s", index, why.message);
    }
    return areas->areas[areas->area_count - 1].kind != KIND_KEEP_OUT ||
           FAIL(err, ERROR_INVALID, "unreachable_point",
                "areas[%zu] is a keep-out area, where no vehicle works", index);
}

bool request_places_read(struct request_places *places, const struct places_json *json,
                         bool has_height, struct db *db, struct error *err)
{
    *places = (struct request_places){ .is_all = is_all(json), .found = json_object() };
    if (!check_shapes(json, err) || !db_begin_reading(db, err)) {
        return false;
    }
    bool ok =
        look_up_points(places, json, db, err) &&
        (places->is_all ? read_all_points(places, json, db, err) : read_points(places, json, err));

    places->paths = memory_new(json_array_size(json->paths), sizeof *places->paths);
    for (size_t i = 0; ok && i < json_array_size(json->paths); i++) {
        ok = read_path(places, json_array_get(json->paths, i), has_height, err);
    }
    for (size_t i = 0; ok && i < json_array_size(json->areas); i++) {
        ok = read_area(&places->areas, json_array_get(json->areas, i), i, db, err);
    }
    return db_end(db, ok, err);
}

void request_places_release(struct request_places *places)
{
    for (size_t i = 0; i < places->path_count; i++) {
        free(places->paths[i].places);
    }
    free(places->paths);
    free(places->points);
    site_free(&places->areas);
    json_decref(places->found);
}
