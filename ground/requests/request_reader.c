#include "ground/requests/request_reader.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/fields.h"
#include "core/base/memory.h"
#include "core/flight/heights.h"
#include "core/script/files.h"
#include "core/telemetry/times.h"
#include "ground/airspace/airspace.h"
#include "ground/assign/policy/plan.h"
#include "ground/requests/watch_request.h"

enum { MAX_PRIORITY = 1000, DEEPEST_PARAMS = 8, LONGEST_DWELL_S = 600, DAY_S = 86400 };

/* A deadline below this is in seconds from now. Any larger number is a UNIX time. */
static const double LONGEST_DEADLINE_S = 1e9;

static bool read_deadline(const json_t *json, int64_t now_ms, int64_t *deadline_ms,
                          struct error *err)
{
    double number = json_number_value(json);

    if (!json) {
        return true;
    }
    if (json_is_string(json)) {
        if (!time_from_text(json_string_value(json), "deadline", deadline_ms, err)) {
            return false;
        }
    } else if (number <= 0) {
        return FAIL(err, ERROR_INVALID, "bad_field",
                    "deadline must be seconds from now, or a time");
    } else if (number < LONGEST_DEADLINE_S) {
        *deadline_ms = now_ms + (int64_t)ceil(1000 * number);
    } else if (!time_from_number(number, "deadline", deadline_ms, err)) {
        return false;
    }
    return *deadline_ms > now_ms ||
           FAIL(err, ERROR_INVALID, "deadline_passed",
                "the deadline has passed: the server's time is %s", time_to_text(now_ms).text);
}

static bool read_vehicles(const struct fleet_state *fleet, const json_t *list, uint64_t *vehicles,
                          struct error *err)
{
    int64_t id;

    *vehicles = list ? 0 : MISSION_ANY_VEHICLE;
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!json_to_id(json_array_get(list, i), "each of vehicles", &id, err)) {
            return false;
        }
        if (!fleet_state_find_enrolled(fleet, id, err)) {
            return false;
        }
        *vehicles |= UINT64_C(1) << id;
    }
    return *vehicles ||
           FAIL(err, ERROR_INVALID, "bad_field", "vehicles must be a list of at least one id");
}

bool request_reader_check_policy(const struct ground_config *config,
                                 const struct separation *separation, const char *policy,
                                 struct error *err)
{
    struct buffer text = { 0 };
    struct error why;

    if (strcmp(policy, FLEET_SWARM_POLICY) == 0) {
        return separation->allows_swarm ||
               FAIL(err, ERROR_INVALID, "unknown_policy",
                    "a swarm needs vehicles that avoid each other: set share-heights on the ground "
                    "and on each vehicle");
    }
    /* A policy that exists but is broken is accepted, because its fallback flies the mission. */
    bool found = script_read(&config->scripts, SCRIPT_POLICIES, policy, &text, &why) ||
                 strcmp(why.code, "script_error") == 0;
    buffer_free(&text);
    return found ||
           FAIL(err, ERROR_INVALID, "unknown_policy", "no policy '%s': %s", policy, why.message);
}

static bool choose_policy(const struct ground_config *config, const struct separation *separation,
                          struct mission_request *request, struct error *err)
{
    const char *shipped =
        isnan(request->terms.every_s) ? PLAN_DEFAULT_POLICY : PLAN_STANDING_POLICY;

    if (!request->policy) {
        request->policy = config->policy ? config->policy : shipped;
    }
    return request_reader_check_policy(config, separation, request->policy, err);
}

static bool is_deeper_than(json_t *value, int depth) /* NOLINT(misc-no-recursion) */
{
    bool is_deeper = depth < 0;

    for (size_t i = 0; !is_deeper && i < json_array_size(value); i++) {
        is_deeper = is_deeper_than(json_array_get(value, i), depth - 1);
    }
    for (void *at = json_object_iter(value); !is_deeper && at;
         at = json_object_iter_next(value, at)) {
        is_deeper = is_deeper_than(json_object_iter_value(at), depth - 1);
    }
    return is_deeper;
}

static bool check_work(const struct mission_request *request, const struct request_fields *rest,
                       struct error *err)
{
    if (request->terms.above_ground_m && !isnan(request->terms.height_m)) {
        return FAIL(err, ERROR_INVALID, "bad_field",
                    "give height or heightAboveGround, but not both");
    }
    if (rest->routes && !rest->is_dry_run) {
        return FAIL(err, ERROR_INVALID, "bad_field", "routes is only for a dry run");
    }
    if (rest->params && !json_is_object(rest->params)) {
        return FAIL(err, ERROR_INVALID, "bad_field",
                    "params must be an object, such as {\"interval\":2}");
    }
    if (is_deeper_than(rest->params, DEEPEST_PARAMS)) {
        return FAIL(err, ERROR_TOO_LARGE, "too_large", "params may be nested at most %d deep",
                    DEEPEST_PARAMS);
    }
    return strcmp(request->policy, FLEET_SWARM_POLICY) != 0 ||
           json_array_size(rest->places.paths) + json_array_size(rest->places.areas) == 0 ||
           FAIL(err, ERROR_INVALID, "wrong_work",
                "a swarm flies only points; name another policy for paths and areas");
}

bool request_reader_read(const struct fleet_state *fleet, const struct separation *separation,
                         json_t *body, struct mission_request *request, struct request_fields *rest,
                         struct error *err)
{
    struct mission_terms *terms = &request->terms;
    bool has_terrain = fleet->limits.has_terrain; /* Then each point's height is checked. */
    double priority = 0;
    json_t *deadline = NULL;
    json_t *vehicles = NULL;
    const char *watch = NULL;
    const struct field fields[] = {
        { "points", .json = &rest->places.points },
        { "paths", .json = &rest->places.paths },
        { "areas", .json = &rest->places.areas },
        { "protocol", .text = &rest->protocol, .limit = FIELD_NAME_BYTES },
        { "params", .json = &rest->params },
        { "policy", .text = &request->policy, .limit = FIELD_NAME_BYTES },
        { "name", .text = &request->name, .limit = FIELD_NAME_BYTES },
        { "missionId", .id = &request->mission_id },
        { "priority", .real = &priority, .min = -MAX_PRIORITY, .max = MAX_PRIORITY },
        { "deadline", .json = &deadline },
        { "dwell", .real = &terms->dwell_s, .max = LONGEST_DWELL_S },
        { "height", .real = &terms->height_m,
          .min = has_terrain ? -SITE_MAX_HEIGHT_M : airspace_floor_m(fleet),
          .max = has_terrain ? SITE_MAX_HEIGHT_M : heights_top_m(&fleet->config->limits) },
        { "heightAboveGround", .real = &terms->above_ground_m, .min = 1, .max = SITE_MAX_HEIGHT_M },
        { "vehicles", .json = &vehicles },
        { "every", .real = &terms->every_s, .min = 1, .max = DAY_S },
        { "watch", .text = &watch, .limit = FIELD_NAME_BYTES },
        { "linger", .real = &terms->linger_s, .max = FLEET_LONGEST_LINGER_S },
        { "replaces", .id = &request->replaces },
        { "idempotencyKey", .text = &request->key, .limit = FIELD_NAME_BYTES },
        { "dryRun", .flag = &rest->is_dry_run },
        { "routes", .json = &rest->routes },
    };

    *rest = (struct request_fields){ 0 };
    *terms = (struct mission_terms){ .dwell_s = PLAN_DWELL_S,
                                     .height_m = NAN,
                                     .every_s = NAN,
                                     .linger_s = fleet->config->linger_s };
    if (!fields_read(body, "request", fields, COUNT_OF(fields), err) ||
        (watch && !watch_request_read(body, watch, request, err))) {
        return false;
    }
    terms->priority = (int64_t)priority;
    rest->places.is_watch = watch != NULL;
    if (!rest->protocol) {
        rest->protocol = watch ? WATCH_DEFAULT_PROTOCOL : WORK_DEFAULT_PROTOCOL;
    }
    return (priority == floor(priority) ||
            FAIL(err, ERROR_INVALID, "bad_field", "priority must be a whole number")) &&
           read_deadline(deadline, fleet->now_ms, &terms->deadline_ms, err) &&
           read_vehicles(fleet, vehicles, &terms->vehicles, err) &&
           choose_policy(fleet->config, separation, request, err) && check_work(request, rest, err);
}

void request_reader_hash(const json_t *body, char hash[REQUEST_READER_HASH_BYTES])
{
    char *text = memory_require(json_dumps(body, JSON_COMPACT | JSON_SORT_KEYS));
    uint8_t digest[REQUEST_READER_HASH_BYTES / 2];

    crypto_generichash(digest, sizeof digest, (const uint8_t *)text, strlen(text), NULL, 0);
    sodium_bin2hex(hash, REQUEST_READER_HASH_BYTES, digest, sizeof digest);
    free(text);
}
