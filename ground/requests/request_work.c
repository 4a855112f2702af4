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
#include "ground/requests/work_plan.h"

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

/* The work is shared among the vehicles that are switched on, or else among all that have a slot.
 */
static void describe_fleet(const struct fleet_state *fleet, uint64_t allowed,
                           struct work_question *question)
{
    const struct ground_config *config = fleet->config;
    size_t allowed_count = 0;
    size_t online_count = 0;

    question->lowest_cruise_m = INFINITY;
    FOR_EACH_VEHICLE (vehicle, fleet) {
        if (allowed >> vehicle->id & 1) {
            allowed_count++;
            online_count += vehicle->contact.is_online;
            question->lowest_cruise_m = fmin(question->lowest_cruise_m, vehicle->cruise_height_m);
        }
    }
    question->vehicle_count = online_count ? online_count : allowed_count + !allowed_count;
    question->endurance_s = config->endurance_s;
    question->longest_job_s =
        fmin(config->endurance_s * (1 - config->limits.reserve_pct / 100), WORK_MAX_SECONDS);
}

static json_t *make_plan(const struct site_zones *zones, const struct request_fields *fields,
                         const struct request_places *places, const struct mission_request *request,
                         struct error *err)
{
    const struct script_folders *folders = &zones->fleet->config->scripts;
    json_t *bundle = protocol_read_named(folders, fields->protocol, err);
    struct work_question question = {
        .protocol = fields->protocol,
        .bundle = bundle,
        .params = fields->params,
        .policy_takes_params = fields->params && takes_params(folders, request->policy),
        .places = places,
        .dwell_s = request->terms.dwell_s,
        .height_m = request->terms.height_m,
        .zones = &zones->routers.zones,
    };

    describe_fleet(zones->fleet, request->terms.vehicles, &question);

    json_t *plan =
        bundle ? child_call(work_plan_make, &question, "planning the request", err) : NULL;
    json_decref(bundle);
    return plan;
}

/* The shipped measure knows its own defaults. Its order then stays one that a vehicle of the
 * original schema can fly. */
static bool take_order_params(const json_t *plan, const struct script_folders *folders,
                              const char *protocol, struct mesh_work *work, struct error *err)
{
    const json_t *params = json_object_get(plan, "params");
    bool is_measure = strcmp(protocol, WORK_DEFAULT_PROTOCOL) == 0;

    text_copy(work->protocol, sizeof work->protocol, is_measure ? "" : protocol);
    if (json_object_size(params) == 0 ||
        (is_measure && json_equal(params, json_object_get(plan, "defaults")) &&
         !script_is_own(folders, SCRIPT_PROTOCOLS, protocol))) {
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

static bool take_points(struct request_work *work, const struct request_places *places,
                        struct mission_request *request, struct error *err)
{
    const json_t *items = json_object_get(work->plan, "items");

    request->point_count = json_array_size(items);
    request->points = work->points = memory_new(request->point_count, sizeof *work->points);
    for (size_t i = 0; i < request->point_count; i++) {
        const json_t *item = json_array_get(items, i);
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
    }
    return true;
}

bool request_work_apply(struct request_work *work, const struct site_zones *zones,
                        const struct request_fields *fields, const struct request_places *places,
                        struct mission_request *request, struct error *err)
{
    const struct fleet_state *fleet = zones->fleet;
    struct mission_terms *terms = &request->terms;
    struct work_space *space = &terms->work.space;

    if (!(work->plan = make_plan(zones, fields, places, request, err)) ||
        !take_order_params(work->plan, &fleet->config->scripts, fields->protocol, &terms->work,
                           err) ||
        !take_params(work, fields->params, err) ||
        !needs_from_json(json_object_get(work->plan, "needs"), &terms->needs, err)) {
        return false;
    }
    request->params = work->params;
    json_unpack(work->plan, "{s:[F, F, F]}", "space", &space->radius_m, &space->low_m,
                &space->high_m);
    return needs_check_fleet(fleet, terms, err) && take_points(work, places, request, err);
}

void request_work_release(struct request_work *work)
{
    json_decref(work->plan);
    free(work->params);
    free(work->points);
}
