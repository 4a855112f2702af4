#include "ground/assign/policy_fallback.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "ground/assign/trial/scenario.h"

static void mark_as_failed(struct policy_fallback *fallback, json_t *bundle)
{
    fallback->failed = fallback->failed ? fallback->failed : json_array();
    json_array_append(fallback->failed, bundle);
}

static const char *default_policy(const struct open_mission *mission)
{
    if (open_mission_is_watch(mission)) {
        return PLAN_WATCH_POLICY;
    }
    return open_mission_is_standing(mission) ? PLAN_STANDING_POLICY : PLAN_DEFAULT_POLICY;
}

struct read_task {
    struct store_work work;
    struct policy_fallback *fallback;
    struct script_folders folders;
    int64_t mission_id;
    char *policy;
    const char *default_policy;
    json_t *failed;

    struct script_choice choice;
};

static json_t *read_earlier(void *db, const char *policy, const json_t *current)
{
    return missions_last_script(db, policy, current);
}

static bool read_scripts(struct store_work *work, struct db *db, struct error *err)
{
    struct read_task *task = (struct read_task *)work;

    (void)err;
    task->choice = script_choose(&(struct script_candidates){ &task->folders, SCRIPT_POLICIES,
                                                              task->policy, task->default_policy,
                                                              task->failed, read_earlier, db });
    return true;
}

/* In the list of failures, null stands for a file that cannot be read, so that it is reported once.
 */
static void take_scripts(struct store_work *work, const struct error *failure)
{
    struct read_task *task = (struct read_task *)work;
    struct policy_fallback *fallback = task->fallback;

    if (failure || task->mission_id != fallback->mission_id ||
        task->mission_id != fallback->mission->id) {
        return;
    }
    if (task->choice.is_file_unreadable && !script_has_failed(fallback->failed, json_null())) {
        mark_as_failed(fallback, json_null());
        bool is_swarm = strcmp(task->policy, FLEET_SWARM_POLICY) == 0;
        journal_mission(fallback->journal, task->mission_id, "policy_failed",
                        "The policy failed: %s",
                        is_swarm ? "a swarm needs share-heights." : task->choice.why.message);
    }
    json_decref(fallback->chosen);
    fallback->chosen = json_incref(task->choice.bundle);
    fallback->source = task->choice.source;
    fallback->is_ready = true;
}

static void release_scripts(struct store_work *work)
{
    struct read_task *task = (struct read_task *)work;

    free(task->policy);
    json_decref(task->failed);
    json_decref(task->choice.bundle);
}

bool policy_fallback_prepare(struct policy_fallback *fallback)
{
    const struct open_mission *mission = fallback->mission;

    if (fallback->mission_id != mission->id) {
        policy_fallback_release(fallback);
        fallback->mission_id = mission->id;
        fallback->is_ready = false;
    }
    if (!fallback->is_ready && !fallback->is_reading) {
        struct read_task *task = memory_new(1, sizeof *task);
        *task = (struct read_task){
            .work = { .run = read_scripts,
                      .finish = take_scripts,
                      .release = release_scripts,
                      .is_pending = &fallback->is_reading },
            .fallback = fallback,
            .folders = fallback->fleet->config->scripts,
            .mission_id = mission->id,
            .policy = text_format("%s", mission->policy),
            .default_policy = default_policy(mission),
            .failed = json_deep_copy(fallback->failed),
        };
        store_add_task(fallback->store, &task->work);
    }
    return fallback->is_ready;
}

void policy_fallback_discard(struct policy_fallback *fallback)
{
    fallback->is_ready = false;
}

const char *policy_fallback_name(const struct policy_fallback *fallback)
{
    return fallback->source == SCRIPT_SHIPPED_DEFAULT ? default_policy(fallback->mission)
                                                      : fallback->mission->policy;
}

void policy_fallback_choose(struct policy_fallback *fallback, struct plan_request *request)
{
    fallback->is_ready = false;
    request->policy = policy_fallback_name(fallback);
    request->bundle = fallback->chosen;
    if (!json_equal(fallback->chosen, fallback->recorded)) {
        json_decref(fallback->conditions);
        fallback->conditions = scenario_describe_conditions(request);
    }
}

struct script_write {
    struct store_work work;
    struct mission_script script;
    char *policy; /* These three are what the script borrows. */
    json_t *files;
    json_t *conditions;
    char *message; /* For the event, if the script is news. */
    bool is_news;
};

static bool store_script(struct store_work *work, struct db *db, struct error *err)
{
    struct script_write *write = (struct script_write *)work;
    const struct mission_script *script = &write->script;
    const struct mission_event event = { script->mission_id, script->time_ms,
                                         .code = "policy_changed", .message = write->message };
    int64_t count;

    if (!missions_add_script(db, script, &count, err)) {
        return false;
    }
    write->is_news = count > 1 || script->is_fallback;
    work->mission_id = write->is_news ? script->mission_id : 0;
    return !write->is_news || missions_add_event(db, &event, err);
}

static void log_script(struct store_work *work, const struct error *failure)
{
    const struct script_write *write = (struct script_write *)work;

    if (!failure && write->is_news) {
        journal_log(write->script.mission_id, write->message);
    }
}

static void release_script(struct store_work *work)
{
    struct script_write *write = (struct script_write *)work;

    free(write->policy);
    json_decref(write->files);
    json_decref(write->conditions);
    free(write->message);
}

void policy_fallback_note_success(struct policy_fallback *fallback)
{
    static const char *const descriptions[] = {
        [SCRIPT_CURRENT_FILE] = "in its current version",
        [SCRIPT_EARLIER_VERSION] = "in the last version that worked",
        [SCRIPT_SHIPPED_DEFAULT] = "in the shipped version",
    };
    const char *policy = policy_fallback_name(fallback);

    if (!fallback->chosen || json_equal(fallback->chosen, fallback->recorded) ||
        !store_is_ready(fallback->store)) {
        return;
    }
    struct script_write *write = memory_new(1, sizeof *write);
    *write = (struct script_write){
        { .run = store_script, .finish = log_script, .release = release_script },
        .policy = text_format("%s", policy),
        .files = json_deep_copy(fallback->chosen),
        .conditions = json_deep_copy(fallback->conditions),
        .message =
            text_format("Continues with %s.lua, %s.", policy, descriptions[fallback->source]),
    };
    write->script = (struct mission_script){
        .mission_id = fallback->mission->id,
        .time_ms = fallback->fleet->now_ms,
        .policy = write->policy,
        .files = write->files,
        .conditions = write->conditions,
        .is_fallback = fallback->source != SCRIPT_CURRENT_FILE,
    };
    store_write(fallback->store, &write->work);
    json_decref(fallback->recorded);
    fallback->recorded = json_incref(fallback->chosen);
}

bool policy_fallback_note_failure(struct policy_fallback *fallback, const char *fault)
{
    /* In the list of failures, false stands for a shipped default that cannot be read. */
    json_t *bundle = fallback->chosen ? fallback->chosen : json_false();

    if (script_has_failed(fallback->failed, bundle)) {
        return false;
    }
    mark_as_failed(fallback, bundle);
    json_decref(fallback->recorded);
    fallback->recorded = NULL;
    journal_mission(fallback->journal, fallback->mission->id, "policy_failed",
                    "The policy failed: %s", fault);
    return fallback->source != SCRIPT_SHIPPED_DEFAULT;
}

void policy_fallback_release(struct policy_fallback *fallback)
{
    json_decref(fallback->chosen);
    json_decref(fallback->conditions);
    json_decref(fallback->recorded);
    json_decref(fallback->failed);
    fallback->chosen = fallback->conditions = fallback->recorded = fallback->failed = NULL;
}
