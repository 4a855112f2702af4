#include "tests/support/hazards/relief_requests.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "sql/site/site.h"

/* This covers whole cells of the coarsest model and of its copy on board, on the diagonal. */
static const double BESIDE_M = 70;
static const double SPARE_M = 4;

bool relief_is_blamed(const struct relief *relief, const char *reason)
{
    static const char *const words[] = { "elevation model", "terrain",        "ground-clearance",
                                         "has ground from", "crosses ground", "leaves no room" };

    for (size_t i = 0; relief->is_hilly && i < COUNT_OF(words); i++) {
        if (strstr(reason, words[i])) {
            return true;
        }
    }
    return false;
}

/* Zones lead routes over other ground. `height_m` is above the datum, or NAN for none. */
static bool is_plainly_flyable(const struct relief *relief, struct geo_point place, double height_m)
{
    const struct fleet *fleet = relief->fleet;
    const struct flight_limits *limits = &fleet->config.limits;
    struct terrain_range ground = relief_range(relief, fleet->aircraft[0].pad, place, BESIDE_M);
    double floor_m = ground.high_m + limits->ground_clearance_m + SPARE_M;
    double top_m = ground.low_m + limits->ceiling_m - SPARE_M;

    if (limits->shares_heights) {
        /* Vehicle 1's RTL height must fit above the work. */
        top_m = fmin(top_m, limits->ceiling_m) - (double)limits->layer_spacing_m -
                (limits->shared_top_m - FLEET_LOWEST_HEIGHT_M);
    }
    return !fleet->zones_changed_ms && floor_m <= top_m &&
           (isnan(height_m) || (height_m >= floor_m && height_m <= top_m));
}

/* The height above the datum that a request or a point gives for this place, or NAN. */
static double height_in(const struct relief *relief, const json_t *object, struct geo_point place)
{
    const json_t *above_ground = json_object_get(object, "heightAboveGround");
    const json_t *height = json_object_get(object, "height");

    if (json_is_number(above_ground)) {
        return json_number_value(above_ground) + fleet_ground_m(relief->fleet, place) -
               FLEET_DATUM_M;
    }
    return json_is_number(height) ? json_number_value(height) : NAN;
}

static bool is_measure(const json_t *request)
{
    const char *protocol = json_string_value(json_object_get(request, "protocol"));

    return !protocol || strcmp(protocol, WORK_DEFAULT_PROTOCOL) == 0;
}

/* Either the request's height or the point's own may be the one that counts. */
bool relief_may_bar(const struct relief *relief, const json_t *request, const json_t *point)
{
    if (!relief->is_hilly || !is_measure(request)) {
        return relief->is_hilly;
    }
    struct geo_point place = fleet_point(relief->fleet, json_integer_at(point, "pointId"));

    return !is_plainly_flyable(relief, place, height_in(relief, request, place)) ||
           !is_plainly_flyable(relief, place, height_in(relief, point, place));
}

static bool may_be_refused(const struct relief *relief, const json_t *request, int64_t id)
{
    struct error err;
    json_t *point = site_part_get(relief->fleet->db, KIND_POINT, id, &err);
    bool may_bar = !point || relief_may_bar(relief, request, point);

    json_decref(point);
    return may_bar;
}

static void choose_height(struct relief *relief, json_t *request)
{
    bool has_height = json_object_get(request, "height");

    if (random_below(&relief->random, 6) < (has_height ? 4 : 1)) {
        json_object_del(request, "height");
        json_attach(request, "heightAboveGround",
                    json_integer(22 + random_below(&relief->random, 50)));
    }
}

/* Returns false if the refusal names none of the request's points. */
static bool drop_refused_point(struct relief *relief, json_t *request, const char *refusal)
{
    const char *named = strstr(refusal, "point ");
    int64_t id = named ? strtoll(named + strlen("point "), NULL, 10) : 0;
    json_t *points = json_object_get(request, "points");

    for (size_t i = 0; i < json_array_size(points); i++) {
        if (json_integer_value(json_array_get(points, i)) == id) {
            if (!may_be_refused(relief, request, id)) {
                fleet_fail(relief->fleet, "a point that can be flown is refused: %s", refusal);
            }
            json_array_remove(points, i);
            return json_array_size(points) > 0;
        }
    }
    return false;
}

int64_t relief_try_request(struct relief *relief, const char *json, struct error *err)
{
    if (!relief->is_hilly) {
        return fleet_try_request(relief->fleet, json, err);
    }
    json_t *request = json_loads(json, 0, NULL);
    int64_t id;

    choose_height(relief, request);
    do {
        char *text = json_to_text(request);
        id = fleet_try_request(relief->fleet, text, err);
        free(text);
    } while (!id && relief_is_blamed(relief, err->message) &&
             drop_refused_point(relief, request, err->message));
    json_decref(request);
    return id;
}
