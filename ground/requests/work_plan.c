#include "ground/requests/work_plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/flight/heights.h"
#include "core/flight/performance.h"
#include "core/protocol/description.h"
#include "core/protocol/params.h"
#include "ground/assign/policy/plan.h"
#include "ground/checks/needs.h"
#include "ground/requests/cutting.h"
#include "ground/terrain/level_work.h"

struct work_plan {
    const struct work_question *question;
    const struct fleet_state *fleet;
    struct description *description;
    json_t *params;
    struct description_terms terms;
    struct area_lines *lines; /* For each area. */
    json_t *points;
    json_t *items;
};

static const char *const KINDS[] = { "points", "paths", "areas" };

static bool refuse_kind(const struct work_plan *plan, const char *kind, struct error *err)
{
    const char *protocol = plan->question->protocol;
    struct buffer kinds = { 0 };

    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        if (description_works_on(plan->description, KINDS[i])) {
            buffer_append_format(&kinds, "%s%s", kinds.length ? " and " : "", KINDS[i]);
        }
    }
    error_set(err, ERROR_INVALID, "wrong_work", "the protocol %s works on %s, and not on %s%s",
              protocol, kinds.data, kind,
              strcmp(protocol, WORK_DEFAULT_PROTOCOL) == 0
                  ? "; name another protocol, such as transect or survey"
                  : "");
    buffer_free(&kinds);
    return false;
}

static bool check_kinds(const struct work_plan *plan, struct error *err)
{
    const struct request_places *places = plan->question->places;
    const size_t counts[] = { places->point_count, places->path_count, places->areas.area_count };

    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        if (counts[i] > 0 && !description_works_on(plan->description, KINDS[i])) {
            return refuse_kind(plan, KINDS[i], err);
        }
    }
    return true;
}

/* Returns a new reference, or NULL if no parameter is given. */
static json_t *given_params(const struct work_question *question, const json_t *declared)
{
    for (size_t i = 0; *question->watch && i < json_array_size(declared); i++) {
        if (strcmp(json_text_at(json_array_get(declared, i), "name"), "magnitude") == 0) {
            json_t *given = json_pack("{s:s}", "magnitude", question->watch);
            json_object_update(given, question->params);
            return given;
        }
    }
    return json_incref(question->params);
}

static bool take_params(struct work_plan *plan, struct error *err)
{
    const struct work_question *question = plan->question;
    const json_t *declared = description_params(plan->description);

    if (!declared) {
        plan->params = question->params ? json_incref(question->params) : json_object();
    } else if (question->policy_takes_params ||
               params_check_names(declared, question->params, question->protocol, err)) {
        json_t *given = given_params(question, declared);
        plan->params = params_fill(declared, given, question->protocol, err);
        json_decref(given);
    }
    return plan->params;
}

/* The request's height comes first, then that of the point or path, and then the protocol's. */
static double working_height_m(const struct work_plan *plan, double own_m)
{
    if (!isnan(plan->question->height_m)) {
        return plan->question->height_m;
    }
    return isnan(own_m) ? plan->terms.height_m : own_m;
}

bool work_plan_is_above_ground(const struct work_question *question, const struct work_space *space,
                               double own_height_m, bool is_own_above_ground)
{
    if (!isnan(question->height_m)) {
        return question->is_above_ground;
    }
    return isnan(own_height_m)
               ? question->zones->fleet->limits.has_terrain && !space->low_m && !space->high_m
               : is_own_above_ground;
}

/* A protocol's description is told the least height above the ground, which is what decides a
 * camera's footprint. Work that is lower than the ground clearance is refused later. */
static double height_above_m(const struct work_plan *plan, double height_m, double ground_m)
{
    const struct flight_limits *limits = &plan->fleet->limits;

    return limits->has_terrain && !isnan(height_m)
               ? fmax(height_m - ground_m, limits->ground_clearance_m)
               : height_m;
}

/* Stops at each corner. */
static double cruising_s(const struct item_path *path)
{
    const struct flight_model model = { .speed_m_s = FLIGHT_CRUISE_M_S };
    double seconds = 0;

    for (size_t i = 1; i < path->count; i++) {
        seconds += flight_level_s(&model, geo_distance_m(path->places[i - 1], path->places[i]));
    }
    return seconds;
}

/* Gives NAN for a point that simply takes the dwell. Whatever a protocol says, no path is flown
 * faster than at the cruising speed. */
static bool find_seconds(const struct work_plan *plan, const struct item_path *path,
                         double height_m, double *seconds, struct error *err)
{
    const struct work_question *question = plan->question;
    const struct ground_config *config = plan->fleet->config;
    double longest_s =
        fmin(config->endurance_s * (1 - config->limits.reserve_pct / 100), WORK_MAX_SECONDS);
    const struct description_item item = { question->dwell_s, height_m, item_path_length_m(path),
                                           path->count > 0 ? path->count - 1 : 0 };

    if (!description_seconds(plan->description, plan->params, &item, seconds, err)) {
        return false;
    }
    if (path->count == 0 && (isnan(*seconds) || *seconds == question->dwell_s)) {
        *seconds = NAN;
        return true;
    }
    *seconds = isnan(*seconds) ? question->dwell_s + cruising_s(path) : *seconds;
    *seconds = ceil(fmax(fmax(*seconds, cruising_s(path)), 1));
    return *seconds <= longest_s ||
           FAIL(err, ERROR_TOO_LARGE, "too_large",
                "%s would take %.0f s in one go, and a battery allows at most %.0f s",
                question->protocol, *seconds, longest_s);
}

static bool refuse_size(struct error *err)
{
    return FAIL(err, ERROR_TOO_LARGE, "too_many_points",
                "the request would be cut into more than %d items; ask for less at a time",
                PLAN_MAX_POINTS);
}

/* `name` is NULL for a point. Returns a new reference, or NULL. */
static json_t *describe_item(const struct work_plan *plan, const char *name,
                             const struct item_path *path, double own_height_m, struct error *err)
{
    double working_m = working_height_m(plan, own_height_m);
    double seconds;

    if (path->count > 0) {
        working_m = height_above_m(
            plan, working_m, level_work_ground(plan->fleet, path->places, path->count).high_m);
    }
    if (!find_seconds(plan, path, working_m, &seconds, err)) {
        return NULL;
    }
    double height_m =
        isnan(plan->question->height_m) ? working_height_m(plan, own_height_m) : own_height_m;
    return json_pack("{s:s*, s:o*, s:o*, s:o*}", "name", name, "path", item_path_to_json(path),
                     "height", json_real_unless_nan(height_m), "seconds",
                     json_real_unless_nan(seconds));
}

struct point_kind {
    char key[32];
};

static struct point_kind kind_of_point(double own_height_m)
{
    struct point_kind kind;

    snprintf(kind.key, sizeof kind.key, "%.17g", own_height_m);
    return kind;
}

const json_t *work_plan_find_point(const json_t *plan, double own_height_m)
{
    return json_object_get(json_object_get(plan, "points"), kind_of_point(own_height_m).key);
}

static bool add_point(const struct work_plan *plan, const struct requested_point *point,
                      struct error *err)
{
    const struct point_kind kind = kind_of_point(point->height_m);

    return json_object_get(plan->points, kind.key) ||
           json_attach(plan->points, kind.key,
                       describe_item(plan, NULL, &point->path, point->height_m, err));
}

static bool check_room(const struct work_plan *plan, struct error *err)
{
    return plan->question->places->point_count + json_array_size(plan->items) < PLAN_MAX_POINTS ||
           refuse_size(err);
}

static json_t *describe_step(const struct work_plan *plan, const char *name,
                             const struct item_path *path, const struct level_wish *wish,
                             struct error *err)
{
    double height_m = level_work_height_m(wish, path->places, path->count);
    double ground_m = level_work_ground(plan->fleet, path->places, path->count).high_m;
    double seconds;

    if (!find_seconds(plan, path, height_above_m(plan, height_m, ground_m), &seconds, err)) {
        return NULL;
    }
    return json_pack("{s:s, s:o, s:f, s:f, s:f}", "name", name, "path", item_path_to_json(path),
                     "height", height_m, "heightAboveGround", wish->above_ground_m, "seconds",
                     seconds);
}

static void cut_into_steps(const struct level_wish *wish, struct cut_items *items)
{
    struct cut_items steps = { 0 };

    for (size_t i = 0; i < items->count; i++) {
        while (items->paths[i].count > 0 && steps.count <= PLAN_MAX_POINTS) {
            steps.paths =
                memory_grow(steps.paths, &steps.capacity, steps.count + 1, sizeof *steps.paths);
            steps.paths[steps.count++] = level_work_take_step(wish, &items->paths[i]);
        }
    }
    free(items->paths);
    *items = steps;
}

/* Frees the name and the items. `own` has the height of their path, if they come from one. */
static bool add_parts(const struct work_plan *plan, char *name, struct cut_items *items,
                      const struct requested_path *own, struct error *err)
{
    const struct level_wish wish = { plan->fleet, working_height_m(plan, own->height_m),
                                     plan->terms.space.radius_m };
    bool follows_ground =
        wish.above_ground_m > 0 && work_plan_is_above_ground(plan->question, &plan->terms.space,
                                                             own->height_m, own->is_above_ground);
    bool ok = true;

    if (follows_ground) {
        cut_into_steps(&wish, items);
    }
    for (size_t i = 0; ok && i < items->count; i++) {
        char *part = text_format("%s, part %zu", name, i + 1);
        const char *title = items->count > 1 ? part : name;
        const struct item_path *path = &items->paths[i];

        ok = check_room(plan, err) &&
             json_array_append_new(plan->items,
                                   follows_ground
                                       ? describe_step(plan, title, path, &wish, err)
                                       : describe_item(plan, title, path, own->height_m, err)) == 0;
        free(part);
    }
    free(items->paths);
    free(name);
    return ok;
}

static char *name_area(const struct site *areas, size_t index)
{
    const char *name = areas->areas[index].name;

    return name ? text_format("%s", name) : text_format("Area %zu", index + 1);
}

static double lowest_cruise_m(const struct work_plan *plan)
{
    double lowest_m = INFINITY;

    if (plan->fleet->limits.has_terrain) {
        return -INFINITY; /* The lift is not known yet. */
    }
    FOR_EACH_VEHICLE (vehicle, plan->fleet) {
        if (plan->question->vehicles & fleet_vehicle_bit(vehicle)) {
            lowest_m = fmin(lowest_m, heights_cruise_m(&plan->fleet->config->limits, vehicle->id));
        }
    }
    return lowest_m;
}

static struct terrain_range ground_in_areas(const struct work_plan *plan)
{
    const struct site *areas = &plan->question->places->areas;
    struct terrain_range ground = { NAN, NAN };

    for (size_t i = 0; plan->fleet->limits.has_terrain && i < areas->area_count; i++) {
        const struct site_area *area = &areas->areas[i];
        const struct ring ring = shape_ring_at(&area->shape, area->shape.corners);
        const struct terrain_range own = terrain_range_over(
            &plan->fleet->terrain.heights, ring.corners, ring.count, area->radius_m);

        ground = (struct terrain_range){ fmin(ground.low_m, own.low_m),
                                         fmax(ground.high_m, own.high_m) };
    }
    return isnan(ground.low_m) ? (struct terrain_range){ 0, 0 } : ground;
}

static bool lay_lines(struct work_plan *plan, struct error *err)
{
    const struct work_question *question = plan->question;
    const struct site *areas = &question->places->areas;
    const struct work_space *space = &plan->terms.space;
    const struct terrain_range ground = ground_in_areas(plan);
    double height_m = working_height_m(plan, NAN);
    bool follows_ground =
        plan->fleet->limits.has_terrain && work_plan_is_above_ground(question, space, NAN, false);
    double lowest_m = follows_ground ? ground.low_m + height_m - LEVEL_WORK_TOLERANCE_M : height_m;
    const struct description_item item = {
        question->dwell_s,
        .height_m =
            height_above_m(plan, height_m, follows_ground ? LEVEL_WORK_TOLERANCE_M : ground.high_m),
    };
    /* A vehicle comes and goes at its cruise height, so the zones at that height count too. */
    struct area_sweep sweep = {
        .zones = &question->zones->routers.zones,
        .height_m = fmin(fmin(lowest_m, lowest_cruise_m(plan)), space->low_m ? space->low_m : NAN),
        .radius_m = space->radius_m,
    };
    struct error why;

    plan->lines = memory_new(areas->area_count, sizeof *plan->lines);
    if (areas->area_count > 0 &&
        !description_spacing(plan->description, plan->params, &item, &sweep.spacing_m, err)) {
        return false;
    }
    for (size_t i = 0; i < areas->area_count; i++) {
        if (!area_lines_lay(&areas->areas[i], &sweep, &plan->lines[i], &why)) {
            char *name = name_area(areas, i);
            error_set(err, why.kind, why.code, "the area '%.60s' %s", name, why.message);
            free(name);
            return false;
        }
    }
    return true;
}

static double total_length_m(const struct work_plan *plan)
{
    const struct request_places *places = plan->question->places;
    double total_m = 0;

    for (size_t i = 0; i < places->path_count; i++) {
        total_m += cutting_length_m(places->paths[i].places, places->paths[i].count);
    }
    for (size_t i = 0; i < places->areas.area_count; i++) {
        for (size_t j = 0; j < plan->lines[i].count; j++) {
            total_m += geo_distance_m(plan->lines[i].items[j].from, plan->lines[i].items[j].to);
        }
    }
    return total_m;
}

static bool can_fly_paths(const struct fleet_vehicle *vehicle)
{
    return !vehicle->status.needs_upgrade &&
           !(fleet_vehicle_is_enrolled(vehicle) && fleet_vehicle_has_original_schema(vehicle));
}

/* The work is shared among the vehicles that could fly it and are switched on, or else among all
 * that could fly it. */
static size_t count_sharing_vehicles(const struct work_plan *plan)
{
    const struct mission_terms terms = { .vehicles = plan->question->vehicles,
                                         .needs = plan->terms.needs };
    uint64_t equipped = terms.vehicles & ~needs_unequipped(plan->fleet, &terms);
    size_t able_count = 0;
    size_t online_count = 0;

    FOR_EACH_VEHICLE (vehicle, plan->fleet) {
        if (equipped & fleet_vehicle_bit(vehicle) && can_fly_paths(vehicle)) {
            able_count++;
            online_count += vehicle->contact.is_online;
        }
    }
    return online_count ? online_count : able_count + !able_count;
}

/* The protocol's pace is taken from what it says of a short and a long straight path. */
static bool choose_lengths(const struct work_plan *plan, struct cut_lengths *lengths,
                           struct error *err)
{
    const struct work_question *question = plan->question;
    const struct request_places *places = question->places;
    double height_m = height_above_m(
        plan, working_height_m(plan, places->path_count ? places->paths[0].height_m : NAN), 0);
    const struct description_item near = { question->dwell_s, height_m, 100, 1 };
    const struct description_item far = { question->dwell_s, height_m, 1000, 1 };
    struct cut_work work = { .total_m = total_length_m(plan),
                             .endurance_s = plan->fleet->config->endurance_s,
                             .vehicle_count = count_sharing_vehicles(plan) };
    double near_s;
    double far_s;

    if (!description_seconds(plan->description, plan->params, &near, &near_s, err) ||
        !description_seconds(plan->description, plan->params, &far, &far_s, err)) {
        return false;
    }
    work.pace_s_m = fmax((far_s - near_s) / (far.length_m - near.length_m), 1 / FLIGHT_CRUISE_M_S);
    work.fixed_s =
        isnan(near_s) ? question->dwell_s : fmax(near_s - near.length_m * work.pace_s_m, 0);
    *lengths = cutting_choose_lengths(&work);
    return work.total_m <= PLAN_MAX_POINTS * lengths->longest_m || refuse_size(err);
}

static bool add_paths_and_areas(struct work_plan *plan, struct error *err)
{
    const struct request_places *places = plan->question->places;
    struct cut_lengths lengths;
    bool ok = lay_lines(plan, err) && choose_lengths(plan, &lengths, err);

    for (size_t i = 0; ok && i < places->path_count; i++) {
        const struct requested_path *path = &places->paths[i];
        struct cut_items items = { 0 };
        cutting_cut_path(path->places, path->count, lengths, &items);
        ok = add_parts(plan, text_format("Path %zu", i + 1), &items, path, err);
    }
    for (size_t i = 0; i < places->areas.area_count; i++) {
        if (ok) {
            struct cut_items items = { 0 };
            cutting_cut_lines(&plan->lines[i], lengths, &items);
            ok = add_parts(plan, name_area(&places->areas, i), &items,
                           &(struct requested_path){ .height_m = NAN }, err);
        }
        free(plan->lines[i].items);
    }
    free(plan->lines);
    return ok;
}

json_t *work_plan_make(const void *question, struct error *err)
{
    const struct work_question *asked = question;
    struct work_plan plan = { asked, asked->zones->fleet, .points = json_object(),
                              .items = json_array() };
    const struct request_places *places = plan.question->places;
    const struct work_space *space = &plan.terms.space;

    plan.description = description_open(plan.question->bundle, plan.question->protocol, err);

    bool ok = plan.description && check_kinds(&plan, err) && take_params(&plan, err) &&
              description_terms(plan.description, plan.params, &plan.terms, err);
    for (size_t i = 0; ok && i < places->point_count; i++) {
        ok = add_point(&plan, &places->points[i], err);
    }
    if (!ok ||
        (places->path_count + places->areas.area_count > 0 && !add_paths_and_areas(&plan, err))) {
        return NULL;
    }
    return json_pack("{s:o, s:o*, s:o, s:[f, f, f], s:o, s:o}", "params", plan.params, "defaults",
                     params_fill(description_params(plan.description), NULL, "", err), "needs",
                     needs_to_json(&plan.terms.needs), "space", space->radius_m, space->low_m,
                     space->high_m, "points", plan.points, "items", plan.items);
}
