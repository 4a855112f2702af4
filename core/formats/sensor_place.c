#include "core/formats/sensor_place.h"

#include "core/base/memory.h"

enum { MAX_FORMER_PLACES = 100 };

static bool check_whole(const struct sensor_place *place, struct error *err)
{
    bool has_latitude = !isnan(place->point.latitude_deg);

    if (has_latitude == isnan(place->point.longitude_deg)) {
        return FAIL(err, ERROR_INVALID, "missing_field",
                    "a fixed sensor needs both latitude and longitude, and this one has no %s",
                    has_latitude ? "longitude" : "latitude");
    }
    if (!has_latitude) {
        return isnan(place->height_m) ||
               FAIL(err, ERROR_INVALID, "missing_field",
                    "a sensor with a height needs a latitude and a longitude too");
    }
    return geo_is_fix(place->point) ||
           FAIL(err, ERROR_INVALID, "bad_field",
                "latitude and longitude are both 0, which means that the place is not known");
}

static bool read_former(json_t *entry, struct sensor_place *place, int64_t *until_ms,
                        struct error *err)
{
    const struct field fields[] = { { "until", .id = until_ms }, SENSOR_PLACE_FIELDS(*place) };

    *place = SENSOR_NOT_FIXED;
    *until_ms = 0;
    return fields_read(entry, "former place", fields, COUNT_OF(fields), err) &&
           check_whole(place, err);
}

static bool check_former(const json_t *list, struct error *err)
{
    int64_t previous_ms = 0;

    if (!json_is_array(list) || json_array_size(list) > MAX_FORMER_PLACES) {
        return FAIL(err, ERROR_INVALID, "bad_field",
                    "formerPlaces must be a list of up to %d places; a sensor that moves often "
                    "should send a position with each reading",
                    MAX_FORMER_PLACES);
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        struct sensor_place place;
        int64_t until_ms;
        if (!read_former(json_array_get(list, i), &place, &until_ms, err)) {
            return false;
        }
        if (until_ms <= previous_ms) {
            return FAIL(err, ERROR_INVALID, "bad_field",
                        "each of formerPlaces needs an until, in UNIX milliseconds, that is later "
                        "than the one before");
        }
        previous_ms = until_ms;
    }
    return true;
}

static bool is_cleared(const json_t *object, const char *key)
{
    return json_is_null(json_object_get(object, key));
}

bool sensor_place_finish_reading(struct sensor_place *place, const json_t *object,
                                 struct error *err)
{
    if (is_cleared(object, "latitude")) {
        place->point.latitude_deg = NAN;
    }
    if (is_cleared(object, "longitude")) {
        place->point.longitude_deg = NAN;
    }
    if (is_cleared(object, "height") ||
        (isnan(place->point.latitude_deg) && !json_object_get(object, "height"))) {
        place->height_m = NAN;
    }
    if (is_cleared(object, "formerPlaces")) {
        place->former = NULL;
    }
    return check_whole(place, err) && (!place->former || check_former(place->former, err));
}

static bool is_same_number(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

json_t *sensor_place_former_after_move(const struct sensor_place *old,
                                       const struct sensor_place *new, int64_t now_ms,
                                       struct error *err)
{
    json_t *former = old->former ? json_copy(old->former) : json_array();
    size_t count = json_array_size(former);
    bool had_place = count > 0 || geo_is_valid(old->point);
    bool has_moved = !is_same_number(old->point.latitude_deg, new->point.latitude_deg) ||
                     !is_same_number(old->point.longitude_deg, new->point.longitude_deg) ||
                     !is_same_number(old->height_m, new->height_m);

    if (had_place && has_moved &&
        now_ms > json_integer_at(json_array_get(former, count - 1), "until")) {
        json_array_append_new(former,
                              json_pack("{s:I, s:o*, s:o*, s:o*}", "until", (json_int_t)now_ms,
                                        "latitude", json_real_unless_nan(old->point.latitude_deg),
                                        "longitude", json_real_unless_nan(old->point.longitude_deg),
                                        "height", json_real_unless_nan(old->height_m)));
    }
    return json_keep_if(check_former(former, err), former);
}

static double number_at(const json_t *entry, const char *key)
{
    const json_t *value = json_object_get(entry, key);

    return json_is_number(value) ? json_number_value(value) : NAN;
}

struct sensor_place sensor_place_at(const struct sensor_place *place, int64_t time_ms)
{
    const json_t *entry = NULL;

    for (size_t i = json_array_size(place->former);
         i-- > 0 && time_ms < json_integer_at(json_array_get(place->former, i), "until");) {
        entry = json_array_get(place->former, i);
    }
    if (!entry) {
        return (struct sensor_place){ place->point, place->height_m, NULL };
    }
    return (struct sensor_place){ { number_at(entry, "latitude"), number_at(entry, "longitude") },
                                  number_at(entry, "height"),
                                  NULL };
}
