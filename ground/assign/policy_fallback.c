#include "ground/assign/policy_fallback.h"

#include <string.h>

#include "core/script/bundle.h"
#include "ground/assign/trial/scenario.h"
#include "ground/record/journal.h"

static bool has_failed(const struct policy_scripts *scripts, const json_t *bundle)
{
    for (size_t i = 0; i < json_array_size(scripts->faulty); i++) {
        if (json_equal(json_array_get(scripts->faulty, i), bundle)) {
            return true;
        }
    }
    return false;
}

static void mark_as_failed(struct policy_scripts *scripts, json_t *bundle)
{
    scripts->faulty = scripts->faulty ? scripts->faulty : json_array();
    json_array_append(scripts->faulty, bundle);
}

/* Takes over the bundle. False if it is none, or has failed. */
static bool ask(struct policy_scripts *scripts, json_t *bundle, enum script_rank rank)
{
    json_decref(scripts->asked);
    scripts->asked = bundle;
    scripts->rank = rank;
    return bundle && !has_failed(scripts, bundle);
}

static json_t *read_policy(struct ground *ground)
{
    struct policy_scripts *scripts = &ground->planning.scripts;
    struct error err;
    json_t *bundle =
        bundle_read(&ground->config.scripts, SCRIPT_POLICIES, ground->mission.policy, &err);

    if (!bundle && !has_failed(scripts, json_null())) {
        mark_as_failed(scripts, json_null());
        bool is_swarm = strcmp(ground->mission.policy, FLEET_SWARM_POLICY) == 0;
        journal_mission(ground, 0, "policy_failed", "The policy failed: %s",
                        is_swarm ? "a swarm needs share-heights." : err.message);
    }
    return bundle;
}

const char *succession_policy(const struct ground *ground)
{
    if (ground->planning.scripts.rank != SCRIPT_DEFAULT) {
        return ground->mission.policy;
    }
    return isnan(ground->mission.terms.every_s) ? PLAN_DEFAULT_POLICY : PLAN_STANDING_POLICY;
}

void succession_choose(struct ground *ground, struct plan_request *request)
{
    const struct script_folders shipped = { .shipped = ground->config.scripts.shipped };
    struct policy_scripts *scripts = &ground->planning.scripts;
    struct error err;

    if (scripts->mission_id != ground->mission.id) {
        succession_release(scripts);
        *scripts = (struct policy_scripts){ .mission_id = ground->mission.id };
    }
    if (!ask(scripts, read_policy(ground), SCRIPT_FILE) &&
        !ask(scripts,
             missions_last_script(ground->config.fleet, ground->mission.policy, scripts->asked),
             SCRIPT_EARLIER)) {
        scripts->rank = SCRIPT_DEFAULT;
        ask(scripts, bundle_read(&shipped, SCRIPT_POLICIES, succession_policy(ground), &err),
            SCRIPT_DEFAULT);
    }
    request->policy = succession_policy(ground);
    request->bundle = scripts->asked;
    if (!json_equal(scripts->asked, scripts->recorded)) {
        json_decref(scripts->conditions);
        scripts->conditions = scenario_describe_conditions(request);
    }
}

void succession_credit(struct ground *ground)
{
    static const char *const words[] = {
        [SCRIPT_FILE] = "as its file is now",
        [SCRIPT_EARLIER] = "as it was when it last worked",
        [SCRIPT_DEFAULT] = "as it is shipped",
    };
    struct policy_scripts *scripts = &ground->planning.scripts;
    const struct mission_script script = {
        ground->mission.id, ground->now_ms,      succession_policy(ground),
        scripts->asked,     scripts->conditions, scripts->rank != SCRIPT_FILE
    };
    int64_t count;
    struct error err;

    if (!scripts->asked || json_equal(scripts->asked, scripts->recorded) ||
        !journal_can_store(ground)) {
        return;
    }
    if (!missions_add_script(ground->config.fleet, &script, &count, &err)) {
        journal_trouble(ground, &err);
        return;
    }
    if (count > 1 || scripts->rank != SCRIPT_FILE) {
        journal_mission(ground, 0, "policy_changed", "Goes on with %s.lua %s.", script.policy,
                        words[scripts->rank]);
    }
    json_decref(scripts->recorded);
    scripts->recorded = json_incref(scripts->asked);
}

bool succession_blame(struct ground *ground, const char *fault)
{
    struct policy_scripts *scripts = &ground->planning.scripts;
    json_t *bundle = scripts->asked ? scripts->asked : json_false();

    if (has_failed(scripts, bundle)) {
        return false;
    }
    mark_as_failed(scripts, bundle);
    json_decref(scripts->recorded);
    scripts->recorded = NULL;
    journal_mission(ground, 0, "policy_failed", "The policy failed: %s", fault);
    return scripts->rank != SCRIPT_DEFAULT;
}

void succession_release(struct policy_scripts *scripts)
{
    json_decref(scripts->asked);
    json_decref(scripts->conditions);
    json_decref(scripts->recorded);
    json_decref(scripts->faulty);
}
