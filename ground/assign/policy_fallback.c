#include "ground/assign/policy_fallback.h"

#include <string.h>

#include "core/script/bundle.h"
#include "ground/assign/trial/scenario.h"

static bool has_failed(const struct policy_fallback *fallback, const json_t *bundle)
{
    for (size_t i = 0; i < json_array_size(fallback->failed); i++) {
        if (json_equal(json_array_get(fallback->failed, i), bundle)) {
            return true;
        }
    }
    return false;
}

static void mark_as_failed(struct policy_fallback *fallback, json_t *bundle)
{
    fallback->failed = fallback->failed ? fallback->failed : json_array();
    json_array_append(fallback->failed, bundle);
}

/* Takes over the bundle. Returns false if the bundle is NULL or has failed before. */
static bool try_bundle(struct policy_fallback *fallback, json_t *bundle, enum policy_source source)
{
    json_decref(fallback->chosen);
    fallback->chosen = bundle;
    fallback->source = source;
    return bundle && !has_failed(fallback, bundle);
}

/* In the list of failures, null stands for a file that cannot be read, so that it is reported once.
 */
static json_t *read_current_file(struct policy_fallback *fallback)
{
    const struct open_mission *mission = fallback->mission;
    struct error err;
    json_t *bundle =
        bundle_read(&fallback->fleet->config->scripts, SCRIPT_POLICIES, mission->policy, &err);

    if (!bundle && !has_failed(fallback, json_null())) {
        mark_as_failed(fallback, json_null());
        bool is_swarm = strcmp(mission->policy, FLEET_SWARM_POLICY) == 0;
        journal_mission(fallback->journal, mission->id, "policy_failed", "The policy failed: %s",
                        is_swarm ? "a swarm needs share-heights." : err.message);
    }
    return bundle;
}

static const char *default_policy(const struct open_mission *mission)
{
    return open_mission_is_standing(mission) ? PLAN_STANDING_POLICY : PLAN_DEFAULT_POLICY;
}

static json_t *read_shipped_default(const struct policy_fallback *fallback)
{
    const struct script_folders shipped = { .shipped = fallback->fleet->config->scripts.shipped };
    struct error err;

    return bundle_read(&shipped, SCRIPT_POLICIES, default_policy(fallback->mission), &err);
}

const char *policy_fallback_name(const struct policy_fallback *fallback)
{
    return fallback->source == POLICY_SHIPPED_DEFAULT ? default_policy(fallback->mission)
                                                      : fallback->mission->policy;
}

void policy_fallback_choose(struct policy_fallback *fallback, struct plan_request *request)
{
    const struct open_mission *mission = fallback->mission;

    if (fallback->mission_id != mission->id) {
        policy_fallback_release(fallback);
        fallback->mission_id = mission->id;
    }
    if (!try_bundle(fallback, read_current_file(fallback), POLICY_CURRENT_FILE) &&
        !try_bundle(fallback,
                    store_load_last_script(fallback->store, mission->policy, fallback->chosen),
                    POLICY_EARLIER_VERSION)) {
        try_bundle(fallback, read_shipped_default(fallback), POLICY_SHIPPED_DEFAULT);
    }
    request->policy = policy_fallback_name(fallback);
    request->bundle = fallback->chosen;
    if (!json_equal(fallback->chosen, fallback->recorded)) {
        json_decref(fallback->conditions);
        fallback->conditions = scenario_describe_conditions(request);
    }
}

void policy_fallback_note_success(struct policy_fallback *fallback)
{
    static const char *const descriptions[] = {
        [POLICY_CURRENT_FILE] = "in its current version",
        [POLICY_EARLIER_VERSION] = "in the last version that worked",
        [POLICY_SHIPPED_DEFAULT] = "in the shipped version",
    };
    const struct mission_script script = {
        .mission_id = fallback->mission->id,
        .time_ms = fallback->fleet->now_ms,
        .policy = policy_fallback_name(fallback),
        .files = fallback->chosen,
        .conditions = fallback->conditions,
        .is_fallback = fallback->source != POLICY_CURRENT_FILE,
    };
    int64_t count;

    if (!fallback->chosen || json_equal(fallback->chosen, fallback->recorded) ||
        !store_is_ready(fallback->store) || !store_add_script(fallback->store, &script, &count)) {
        return;
    }
    if (count > 1 || script.is_fallback) {
        journal_mission(fallback->journal, script.mission_id, "policy_changed",
                        "Continues with %s.lua, %s.", script.policy,
                        descriptions[fallback->source]);
    }
    json_decref(fallback->recorded);
    fallback->recorded = json_incref(fallback->chosen);
}

bool policy_fallback_note_failure(struct policy_fallback *fallback, const char *fault)
{
    /* In the list of failures, false stands for a shipped default that cannot be read. */
    json_t *bundle = fallback->chosen ? fallback->chosen : json_false();

    if (has_failed(fallback, bundle)) {
        return false;
    }
    mark_as_failed(fallback, bundle);
    json_decref(fallback->recorded);
    fallback->recorded = NULL;
    journal_mission(fallback->journal, fallback->mission->id, "policy_failed",
                    "The policy failed: %s", fault);
    return fallback->source != POLICY_SHIPPED_DEFAULT;
}

void policy_fallback_release(struct policy_fallback *fallback)
{
    json_decref(fallback->chosen);
    json_decref(fallback->conditions);
    json_decref(fallback->recorded);
    json_decref(fallback->failed);
    fallback->chosen = fallback->conditions = fallback->recorded = fallback->failed = NULL;
}
