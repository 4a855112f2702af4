#include "ground/assign/policy_history.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "sql/results/policy_inputs.h"

/* The memory can share the commit of the clearances that its plan leads to. */
enum { SAVE_DELAY_MS = 1000 };

struct read_task {
    struct store_work work;
    struct policy_history *history;
    int64_t mission_id;
    bool wants_memory;
    bool wants_readings;
    int64_t since_ms;

    char *memory;
    struct recent_reading *readings;
    size_t reading_count;
};

static bool read_history(struct store_work *work, struct db *db, struct error *err)
{
    struct read_task *task = (struct read_task *)work;

    return (!task->wants_memory ||
            policy_inputs_load_memory(db, task->mission_id, &task->memory, err)) &&
           (!task->wants_readings ||
            policy_inputs_load_readings(db, task->since_ms, PLAN_MAX_READINGS, &task->readings,
                                        &task->reading_count, err));
}

static void take_history(struct store_work *work, const struct error *failure)
{
    struct read_task *task = (struct read_task *)work;
    struct policy_history *history = task->history;

    if (failure) {
        store_note_failure(history->store, failure);
        return;
    }
    if (task->wants_memory) {
        free(history->memory);
        history->mission_id = task->mission_id;
        history->memory = task->memory;
        task->memory = NULL;
    }
    free(history->readings);
    history->has_readings = task->wants_readings;
    history->readings = task->readings;
    history->reading_count = task->reading_count;
    task->readings = NULL;
}

static void release_history(struct store_work *work)
{
    struct read_task *task = (struct read_task *)work;

    free(task->memory);
    free(task->readings);
}

static bool mentions_readings(const json_t *bundle)
{
    const char *path;
    const json_t *text;

    json_object_foreach ((json_t *)bundle, path, text) {
        if (json_is_string(text) && strstr(json_string_value(text), "readings")) {
            return true;
        }
    }
    return false;
}

bool policy_history_prepare(struct policy_history *history, const json_t *bundle)
{
    bool wants_memory = history->mission_id != history->mission->id;
    bool wants_readings = mentions_readings(bundle);

    if (!wants_memory && (history->has_readings || !wants_readings)) {
        return true;
    }
    if (!history->is_reading && store_may_retry(history->store)) {
        struct read_task *task = memory_new(1, sizeof *task);
        *task = (struct read_task){
            .work = { .run = read_history,
                      .finish = take_history,
                      .release = release_history,
                      .is_pending = &history->is_reading },
            .history = history,
            .mission_id = history->mission->id,
            .wants_memory = wants_memory,
            .wants_readings = wants_readings,
            .since_ms = history->fleet->now_ms - INT64_C(1000) * PLAN_READINGS_S,
        };
        store_add_task(history->store, &task->work);
    }
    return false;
}

void policy_history_discard(struct policy_history *history)
{
    free(history->readings);
    history->readings = NULL;
    history->reading_count = 0;
    history->has_readings = false;
}

void policy_history_fill(struct policy_history *history, struct plan_request *request)
{
    history->has_readings = false;
    request->memory = history->memory;
    request->readings = history->readings;
    request->reading_count = history->reading_count;
}

struct memory_write {
    struct store_work work;
    int64_t mission_id;
    char memory[];
};

static bool store_memory(struct store_work *work, struct db *db, struct error *err)
{
    const struct memory_write *write = (struct memory_write *)work;

    return policy_inputs_save_memory(db, write->mission_id, write->memory, err);
}

void policy_history_remember(struct policy_history *history, const struct plan *plan)
{
    const char *memory = plan->memory ? plan->memory : "";

    if (strcmp(memory, history->memory ? history->memory : "") == 0) {
        return;
    }
    free(history->memory);
    history->memory = plan->memory ? text_format("%s", memory) : NULL;
    /* A failing disk must not make the writes pile up. */
    if (store_is_ready(history->store)) {
        size_t size = strlen(memory) + 1;
        struct memory_write *write = memory_new(1, sizeof *write + size);
        *write = (struct memory_write){ { .run = store_memory, .delay_ms = SAVE_DELAY_MS },
                                        history->mission_id };
        memcpy(write->memory, memory, size);
        store_write(history->store, &write->work);
    }
}

void policy_history_release(struct policy_history *history)
{
    policy_history_discard(history);
    free(history->memory);
    history->memory = NULL;
    history->mission_id = 0;
}
