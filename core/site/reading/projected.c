#include "core/site/reading/projected.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/gdal/call.h"

enum { MOST_PAIRS = SITE_MAX_POINTS + SITE_MAX_CORNERS + SITE_MAX_PADS };

bool projected_add(struct projected *list, double x, double y, struct error *err)
{
    if (list->count == MOST_PAIRS) {
        return FAIL(err, ERROR_TOO_LARGE, "too_many_points", "there are more than %d points",
                    SITE_MAX_POINTS);
    }
    list->pairs = memory_grow(list->pairs, &list->capacity, list->count + 1, sizeof *list->pairs);
    list->pairs[list->count++] = (struct projected_pair){ x, y };
    return true;
}

void projected_take_notes(const json_t *reply, struct site *site)
{
    const json_t *notes = json_object_get(reply, "notes");

    for (size_t i = 0; i < json_array_size(notes); i++) {
        site_note(site, "%s", json_text_at(json_array_get(notes, i), "text"));
    }
}

static double degrees_at(const json_t *numbers, size_t index)
{
    const json_t *number = json_array_get(numbers, index);

    return json_is_number(number) ? json_number_value(number) : NAN;
}

bool projected_convert(struct projected *list, struct site_reading *reading, struct error *err)
{
    json_t *reply =
        gdal_call_on_bytes("places", "pairs", list->pairs, list->count * sizeof *list->pairs,
                           json_pack("{s:s}", "crs", reading->options.crs), err);
    const json_t *numbers = json_object_get(reply, "degrees");

    for (size_t i = 0; i < list->count; i++) {
        list->pairs[i] =
            (struct projected_pair){ degrees_at(numbers, 2 * i), degrees_at(numbers, 2 * i + 1) };
    }
    reading->has_used_crs = true;
    projected_take_notes(reply, reading->site);
    return json_discard(reply);
}

bool projected_take(struct projected *list, size_t line, struct geo_point *place, struct error *err)
{
    *place = list->taken < list->count
                 ? (struct geo_point){ list->pairs[list->taken].y, list->pairs[list->taken].x }
                 : GEO_NOWHERE;
    list->taken++;
    return geo_is_valid(*place) ||
           SITE_FAIL(err, line, "the coordinates are no place on Earth in that projection");
}

void projected_free(struct projected *list)
{
    free(list->pairs);
    *list = (struct projected){ 0 };
}

void projected_ask(struct error *err, size_t line, const char *cause)
{
    site_error(err, line,
               "%s; name the projection with --crs EPSG:N, or crs= over HTTP (UTM zone 30 north is "
               "EPSG:32630)",
               cause);
    snprintf(err->code, sizeof err->code, "crs_needed");
}

bool projected_check_degrees(struct geo_point place, size_t line, struct error *err)
{
    return fmax(fabs(place.latitude_deg), fabs(place.longitude_deg)) <= 360 ||
           PROJECTED_FAIL(err, line, "the coordinates are too large for degrees, so may be metres");
}
