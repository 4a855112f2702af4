/* In a plan, coordinates are latitude first, and a parameter that is not set is null. */
#include "core/site/files/read_plan.h"

#include <stdlib.h>

#include "core/site/files/mission_item.h"

static double number_at(const json_t *list, size_t index)
{
    return json_number_value(json_array_get(list, index));
}

static bool read_simple_item(const json_t *item, size_t line, struct site *site, struct error *err)
{
    const json_t *coordinate = json_object_get(item, "coordinate"); /* in older files */
    const json_t *numbers = coordinate ? coordinate : json_object_get(item, "params");
    size_t first = coordinate ? 0 : 4;
    const struct mission_item planned = {
        line,
        json_number_value(json_object_get(item, "command")),
        json_number_value(json_object_get(item, "frame")),
        { number_at(numbers, first), number_at(numbers, first + 1) },
        number_at(numbers, first + 2),
    };

    return mission_item_add_to_site(site, &planned, err);
}

static bool add_pair(const json_t *pair, struct site_area *area, struct error *err)
{
    const struct geo_point corner = { number_at(pair, 0), number_at(pair, 1) };

    return json_is_number(json_array_get(pair, 0)) && json_is_number(json_array_get(pair, 1))
               ? shape_add_corner(&area->shape, corner, area->line, err)
               : SITE_FAIL(err, area->line, "a corner is two numbers: [latitude, longitude]");
}

static bool read_polygon(const json_t *pairs, struct site_area area, struct site *site,
                         struct error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < json_array_size(pairs); i++) {
        ok = add_pair(json_array_get(pairs, i), &area, err);
    }
    ok = ok && (json_array_size(pairs) == 0 || site_add_area(site, &area, err));
    free(area.shape.corners);
    return ok;
}

bool read_plan_item(json_t *part, size_t line, struct site *site, struct error *err)
{
    const char *pattern = json_string_value(json_object_get(part, "complexItemType"));
    const json_t *items =
        json_object_get(json_object_get(part, "TransectStyleComplexItem"), "Items");
    bool ok = true;

    if (!pattern) {
        return read_simple_item(part, line, site, err);
    }
    if (json_array_size(items) == 0) {
        site_skip(site, line, "the plan stores no waypoints for this %.40s", pattern);
    }
    for (size_t i = 0; ok && i < json_array_size(items); i++) {
        ok = read_simple_item(json_array_get(items, i), line, site, err);
    }
    return ok &&
           read_polygon(json_object_get(part, "polygon"),
                        (struct site_area){ .name = (char *)pattern, .line = line }, site, err);
}

bool read_plan_home(json_t *part, size_t line, struct site *site, struct error *err)
{
    (void)part;
    (void)err;
    site_skip(site, line, "it is the home position");
    return true;
}

static struct site_area zone_for(const json_t *entry, size_t line)
{
    bool keeps_out = json_is_false(json_object_get(entry, "inclusion"));

    return (struct site_area){ .kind = keeps_out ? KIND_KEEP_OUT : KIND_FENCE, .line = line };
}

bool read_plan_fence(json_t *part, size_t line, struct site *site, struct error *err)
{
    const json_t *polygons = json_object_get(part, "polygons");
    const json_t *circles = json_object_get(part, "circles");
    /* The format's first version had a single inclusion polygon. */
    bool ok = read_polygon(json_object_get(part, "polygon"), zone_for(part, line), site, err);

    for (size_t i = 0; ok && i < json_array_size(polygons); i++) {
        const json_t *entry = json_array_get(polygons, i);
        ok = read_polygon(json_object_get(entry, "polygon"), zone_for(entry, line), site, err);
    }
    for (size_t i = 0; ok && i < json_array_size(circles); i++) {
        const json_t *circle = json_object_get(json_array_get(circles, i), "circle");
        struct site_area area = zone_for(json_array_get(circles, i), line);
        area.radius_m = json_number_value(json_object_get(circle, "radius"));
        ok = add_pair(json_object_get(circle, "center"), &area, err) &&
             site_add_area(site, &area, err);
    }
    return ok;
}

bool read_plan_rally_points(json_t *part, size_t line, struct site *site, struct error *err)
{
    (void)err;
    if (json_array_size(json_object_get(part, "points")) > 0) {
        site_skip(site, line, "they are rally points");
    }
    return true;
}
