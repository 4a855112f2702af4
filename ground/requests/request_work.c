#include "ground/requests/request_work.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/mission/needs_json.h"
#include "core/protocol/child.h"
#include "core/protocol/names.h"
#include "core/script/bundle.h"
#include "ground/checks/needs.h"
#include "ground/requests/watch_request.h"
#include "ground/terrain/level_work.h"

enum { MAX_PARAMS_BYTES = 4096 };

/* A mistyped parameter is refused, unless a policy of the user's might be waiting for it. */
static bool takes_params(const struct script_folders *folders, const char *policy)
{
    struct error ignored;
    json_t *bundle = script_is_own(folders, SCRIPT_POLICIES, policy)
                         ? bundle_read(folders, SCRIPT_POLICIES, policy, &ignored)
                         : NULL;
    bool is_named = false;

    for (void *at = json_object_iter(bundle); at; at = json_object_iter_next(bundle, at)) {
        is_named |= strstr(json_string_value(json_object_iter_value(at)), "params") != NULL;
    }
    json_decref(bundle);
    return is_named;
}

bool request_work_open(struct request_work *work, const struct site_zones *zones,
                       const struct request_fields *fields, const struct request_places *places,
                       const struct mission_request *request, const struct plan_cache *cache,
                       struct error *err)
{
    const struct script_folders *folders = &zones->fleet->config->scripts;

    work->question = (struct work_question){
        .protocol = fields->protocol,
        .bundle = protocol_read_named(folders, fields->protocol, err),
        .params = fields->params,
        .policy_takes_params = fields->params && takes_params(folders, request->policy),
        .watch = request->terms.watch,
        .places = places,
        .dwell_s = request->terms.dwell_s,
        .height_m =
            request->terms.above_ground_m ? request->terms.above_ground_m : request->terms.height_m,
        .is_above_ground = request->terms.above_ground_m > 0,
        .zones = zones,
        .vehicles = request->terms.vehicles,
    };
    work->plan = work->question.bundle ? plan_cache_find(cache, &work->question) : NULL;
    return work->question.bundle;
}

bool request_work_plan(struct request_work *work, struct plan_cache *cache, struct error *err)
{
    work->plan = child_call(work_plan_make, &work->question, "planning the request", err);
    if (work->plan) {
        plan_cache_keep(cache, &work->question, work->plan);
    }
    return work->plan;
}

/* An order of measure without parameters is one that a vehicle of the original schema can fly. So
 * the shipped measure is not sent its own defaults, and work on paths always has parameters. */
static bool take_order_params(const json_t *plan, const struct script_folders *folders,
                              const char *protocol, struct mesh_work *work, struct error *err)
{
    const json_t *params = json_object_get(plan, "params");
    bool is_measure = strcmp(protocol, WORK_DEFAULT_PROTOCOL) == 0;
    bool measures_paths = is_measure && json_array_size(json_object_get(plan, "items")) > 0;
    bool are_implied = json_object_size(params) == 0 ||
                       (is_measure && json_equal(params, json_object_get(plan, "defaults")) &&
                        !script_is_own(folders, SCRIPT_PROTOCOLS, protocol));

    text_copy(work->protocol, sizeof work->protocol, is_measure ? "" : protocol);
    if (are_implied && !measures_paths) {
        return true;
    }
    char *text = json_to_text(params);
    size_t length = strlen(text);

    text_copy(work->params, sizeof work->params, text);
    free(text);
    return length <= WORK_MAX_PARAMS ||
           FAIL(err, ERROR_TOO_LARGE, "too_large",
                "the parameters of %s take %zu bytes as JSON, with their defaults, and an order "
                "has room for %d",
                protocol, length, WORK_MAX_PARAMS);
}

/* The mission keeps the protocol's parameters and the policy's together. */
static bool take_params(struct request_work *work, json_t *given, struct error *err)
{
    json_t *params = json_copy(json_object_get(work->plan, "params"));

    json_object_update_missing(params, given);
    work->params = json_object_size(params) > 0 ? json_to_text(params) : NULL;
    json_decref(params);
    return !work->params || strlen(work->params) <= MAX_PARAMS_BYTES ||
           FAIL(err, ERROR_TOO_LARGE, "too_large", "params may take at most %d bytes as JSON",
                MAX_PARAMS_BYTES);
}

/* `point` has the plan's height, and `own` is the point as it was requested. */
static void resolve_height(const struct work_question *question, const struct work_space *space,
                           const struct requested_point *own, struct requested_point *point)
{
    if (work_plan_is_above_ground(question, space, own->height_m, own->above_ground_m > 0)) {
        double above_m = question->is_above_ground ? question->height_m : point->height_m;
        point->above_ground_m = isnan(above_m) ? 0 : above_m;
    }
    if (point->above_ground_m) {
        const struct level_wish wish = { question->zones->fleet, point->above_ground_m,
                                         space->radius_m };
        point->height_m = level_work_height_m(&wish, &point->place, 1);
    }
}

static bool take_points(struct request_work *work, const struct request_places *places,
                        struct mission_request *request, struct error *err)
{
    const json_t *items = json_object_get(work->plan, "items");

    request->point_count = places->point_count + json_array_size(items);
    request->points = work->points = memory_new(request->point_count, sizeof *work->points);
    for (size_t i = 0; i < request->point_count; i++) {
        const json_t *item = i < places->point_count
                                 ? work_plan_find_point(work->plan, places->points[i].height_m)
                                 : json_array_get(items, i - places->point_count);
        const json_t *height = json_object_get(item, "height");
        struct requested_point *point = &work->points[i];

        if (i < places->point_count) {
            *point = places->points[i];
        } else if (item_path_from_json(json_object_get(item, "path"), &point->path, err)) {
            point->id = MISSION_COORDINATE_POINT_IDS + 1 + (int64_t)i;
            point->name = json_text_at(item, "name");
            point->place = point->path.places[0];
        } else {
            return false;
        }
        point->height_m = height ? json_number_value(height) : NAN;
        point->seconds = json_number_value(json_object_get(item, "seconds"));
        if (i < places->point_count) {
            resolve_height(&work->question, &request->terms.work.space, &places->points[i], point);
        } else {
            point->above_ground_m = json_number_value(json_object_get(item, "heightAboveGround"));
        }
    }
    return true;
}

bool request_work_apply(struct request_work *work, struct mission_request *request,
                        struct error *err)
{
    const struct work_question *question = &work->question;
    const struct fleet_state *fleet = question->zones->fleet;
    struct mission_terms *terms = &request->terms;
    struct work_space *space = &terms->work.space;

    if (!take_order_params(work->plan, &fleet->config->scripts, question->protocol, &terms->work,
                           err) ||
        !take_params(work, question->params, err) ||
        !needs_from_json(json_object_get(work->plan, "needs"), &terms->needs, err) ||
        (*terms->watch && !watch_request_add_need(terms, err))) {
        return false;
    }
    request->params = work->params;
    json_unpack(work->plan, "{s:[F, F, F]}", "space", &space->radius_m, &space->low_m,
                &space->high_m);
    return needs_check_fleet(fleet, terms, err) &&
           take_points(work, question->places, request, err);
}

void request_work_release(struct request_work *work)
{
    json_decref(work->question.bundle);
    json_decref(work->plan);
    free(work->params);
    free(work->points);
}
