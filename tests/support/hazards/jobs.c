#include "tests/support/hazards/jobs.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/flight/heights.h"

/* Work takes longer than a measurement, so a request keeps only about this many of its points. */
enum { MOST_POINTS = 4 };

const char JOBS_CIRCLE[] =
    "local flight = require('lib.flight')\n"
    "return {\n"
    "  needs = { sensor = true },\n"
    "  params = { { name = 'radius', type = 'number', default = 15 } },\n"
    "  space = function(params) return { radius = params.radius } end,\n"
    "  seconds = function(params) return 60 + 3 * params.radius end,\n"
    "  fly = function(order)\n"
    "    local circle = flight.circle(order.target, order.params.radius)\n"
    "    flight.go_to(order)\n"
    "    flight.fly_to(circle[1])\n"
    "    flight.fly_along(circle, {\n"
    "      speed = 3,\n"
    "      each = function() vehicle.report(vehicle.read('irradiance')) end,\n"
    "    })\n"
    "  end,\n"
    "}\n";

struct job_choice {
    struct fleet *fleet;
    struct random random;
    json_t *request;
    json_t *params;
    bool is_swarm;
};

static double between(struct job_choice *choice, double least, double most)
{
    return round(least + (most - least) * random_fraction(&choice->random));
}

static void choose_param(struct job_choice *choice, const char *name, double least, double most)
{
    json_object_set_new(choice->params, name, json_real(between(choice, least, most)));
}

static void add_place(json_t *list, struct geo_point origin, struct geo_offset offset)
{
    struct geo_point place = geo_moved(origin, offset);

    json_array_append_new(list, json_pack("{s:f, s:f}", "latitude", place.latitude_deg, "longitude",
                                          place.longitude_deg));
}

static json_t *draw_path(struct job_choice *choice, struct geo_point start)
{
    json_t *path = json_array();
    struct geo_offset at = { 0 };

    for (uint32_t left = 2 + random_below(&choice->random, 3); left > 0; left--) {
        add_place(path, start, at);
        double bearing_rad = geo_radians(between(choice, 0, 359));
        at = plane_moved(at, bearing_rad, between(choice, 15, 90));
    }
    return path;
}

static json_t *draw_area(struct job_choice *choice, struct geo_point start)
{
    double bearing_rad = geo_radians(between(choice, 0, 359));
    double length_m = between(choice, 40, 90);
    json_t *corners = json_array();
    struct geo_offset at = { 0 };

    for (int side = 0; side < 4; side++) {
        add_place(corners, start, at);
        at = plane_moved(at, bearing_rad + side * M_PI_2, side % 2 ? 45 : length_m);
    }
    return json_pack("{s:o}", "corners", corners);
}

/* Paths that begin at the request's points, or an area at the first, take the points' place. */
static void replace_points(struct job_choice *choice)
{
    const json_t *points = json_object_get(choice->request, "points");
    bool is_area = random_below(&choice->random, 3) == 0;
    json_t *shapes = json_array();

    for (size_t i = 0; i < json_array_size(points) && !(is_area && i > 0); i++) {
        struct geo_point start =
            fleet_point(choice->fleet, json_integer_value(json_array_get(points, i)));
        json_array_append_new(shapes, (is_area ? draw_area : draw_path)(choice, start));
    }
    json_object_del(choice->request, "points");
    json_object_set_new(choice->request, is_area ? "areas" : "paths", shapes);
}

static void choose_transect(struct job_choice *choice)
{
    choose_param(choice, "speed", 3, 10);
    if (!choice->is_swarm) {
        replace_points(choice);
    }
}

static void choose_profile(struct job_choice *choice)
{
    double top_m = fmin(heights_top_m(&choice->fleet->config.limits) - 1, 75);
    double low_m = between(choice, 15, fmin(top_m - 2, 45));

    json_object_set_new(choice->params, "low", json_real(low_m));
    choose_param(choice, "high", low_m + 1, fmin(low_m + 35, top_m));
    choose_param(choice, "step", 6, 15);
}

static void choose_circle(struct job_choice *choice)
{
    choose_param(choice, "radius", 5, 25);
}

static void choose_photo(struct job_choice *choice)
{
    json_object_set_new(choice->params, "count", json_integer(llround(between(choice, 1, 3))));
    choose_param(choice, "pitch", -90, -20);
}

/* A swarm flies no areas, so its survey is refused, and it gets the plain request. */
static void choose_survey(struct job_choice *choice)
{
    choose_param(choice, "side_overlap", 0, 50);
    choose_param(choice, "front_overlap", 20, 70);
    replace_points(choice);
}

static const struct job_kind {
    const char *protocol;
    void (*choose)(struct job_choice *choice);
} JOB_KINDS[] = {
    { "transect", choose_transect }, { "profile", choose_profile }, { "photo", choose_photo },
    { "survey", choose_survey },     { "circle", choose_circle },
};

static const struct job_kind *choose_kind(struct random *random)
{
    const char *named = getenv("PROTOCOL");
    size_t index = random_below(random, 2 * COUNT_OF(JOB_KINDS));

    for (size_t i = 0; i < COUNT_OF(JOB_KINDS); i++) {
        if (named ? strcmp(named, JOB_KINDS[i].protocol) == 0 : i == index) {
            return &JOB_KINDS[i];
        }
    }
    return NULL;
}

char *jobs_vary_request(struct fleet *fleet, const char *request, uint64_t serial)
{
    struct job_choice choice = { fleet,
                                 .random = random_seeded(7919 * fleet->config.seed + serial) };
    const struct job_kind *kind = choose_kind(&choice.random);

    if (!kind) {
        return NULL;
    }
    choice.request = json_loads(request, 0, NULL);
    choice.params = json_object();
    choice.is_swarm = strstr(request, FLEET_SWARM_POLICY) != NULL;
    json_object_set_new(choice.request, "protocol", json_string(kind->protocol));
    json_object_set_new(choice.request, "params", choice.params);

    json_t *points = json_object_get(choice.request, "points");
    while (json_array_size(points) > MOST_POINTS + fleet->config.vehicle_count / 4) {
        json_array_remove(points, 0);
    }
    kind->choose(&choice);

    char *text = json_dumps(choice.request, 0);
    json_decref(choice.request);
    return text;
}
