#include "ground/record/live_missions.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

/* The index at which the mission is, or would be. */
static size_t index_of(const struct live_missions *missions, int64_t id)
{
    size_t low = 0;

    for (size_t high = missions->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (missions->list[middle].id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static struct live_mission *find(const struct live_missions *missions, int64_t id)
{
    size_t index = index_of(missions, id);

    return index < missions->count && missions->list[index].id == id ? &missions->list[index]
                                                                     : NULL;
}

const struct live_mission *live_missions_find(const struct live_missions *missions, int64_t id)
{
    return find(missions, id);
}

static struct live_mission *insert(struct live_missions *missions, int64_t id)
{
    size_t index = index_of(missions, id);

    missions->list = memory_grow(missions->list, &missions->capacity, missions->count + 1,
                                 sizeof *missions->list);
    struct live_mission *mission = &missions->list[index];
    memmove(mission + 1, mission, (missions->count++ - index) * sizeof *mission);
    *mission = (struct live_mission){ .id = id };
    return mission;
}

void live_missions_trim_report(json_t *report)
{
    static const char *const lists[] = { "measurements", "shots",   "points",        "tasks",
                                         "events",       "scripts", "vehicleScripts" };

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        json_object_del(report, lists[i]);
    }
}

/* An abort does not end such a mission: see missions_abort. */
static bool is_all_measured(const json_t *summary)
{
    return json_integer_at(summary, "measuredAt") && !json_object_get(summary, "every");
}

void live_missions_take_summary(struct live_missions *missions, json_t *summary)
{
    int64_t id = json_integer_at(summary, "missionId");
    struct live_mission *mission = find(missions, id);
    bool is_live = text_is_listed(json_text_at(summary, "state"), "queued running");

    /* An aborted mission is kept for the answer to the abort, until the queue is loaded again. */
    if (!is_live && !(mission && mission->aborted_ms)) {
        live_missions_remove(missions, id);
        return;
    }
    if (!mission) {
        mission = insert(missions, id);
        mission->is_paused = json_is_true(json_object_get(summary, "paused"));
    }
    json_decref(mission->summary);
    mission->summary = json_incref(summary);
    if (is_live && is_all_measured(summary)) {
        mission->aborted_ms = 0;
    }
}

void live_missions_remove(struct live_missions *missions, int64_t id)
{
    struct live_mission *mission = find(missions, id);

    if (mission) {
        json_decref(mission->summary);
        missions->count--;
        memmove(mission, mission + 1,
                (size_t)(missions->list + missions->count - mission) * sizeof *mission);
    }
}

void live_missions_keep_queued(struct live_missions *missions, const struct queued_mission *queue,
                               size_t count)
{
    bool *is_queued = memory_new(missions->count, sizeof *is_queued);

    for (size_t i = 0; i < count; i++) {
        const struct live_mission *mission = find(missions, queue[i].id);
        if (mission) {
            is_queued[mission - missions->list] = true;
        }
    }
    for (size_t i = missions->count; i-- > 0;) {
        if (!is_queued[i]) {
            live_missions_remove(missions, missions->list[i].id);
        }
    }
    free(is_queued);
}

void live_missions_set_paused(struct live_missions *missions, int64_t id, bool is_paused,
                              bool has_fleet)
{
    struct live_mission *mission = find(missions, id);

    if (mission) {
        mission->is_paused = is_paused;
        mission->holds_fleet = is_paused && has_fleet;
    }
}

void live_missions_note_start(struct live_missions *missions, int64_t id, int64_t now_ms)
{
    struct live_mission *mission = find(missions, id);

    if (mission) {
        mission->started_ms = now_ms;
    }
}

void live_missions_note_abort(struct live_missions *missions, int64_t id, int64_t now_ms)
{
    struct live_mission *mission = find(missions, id);

    if (mission) {
        mission->aborted_ms = is_all_measured(mission->summary) ? 0 : now_ms;
        mission->is_paused = false;
    }
}

json_t *live_missions_describe(const struct live_mission *mission)
{
    json_t *summary = json_copy(mission->summary);

    json_attach(summary, "paused", json_boolean(mission->is_paused));
    if (mission->started_ms) {
        json_attach(summary, "state", json_string("running"));
        json_attach(summary, "startedAt", json_integer(mission->started_ms));
    }
    if (mission->aborted_ms) {
        json_attach(summary, "state", json_string("aborted"));
        json_attach(summary, "finishedAt", json_integer(mission->aborted_ms));
    }
    return summary;
}

void live_missions_release(struct live_missions *missions)
{
    for (size_t i = 0; i < missions->count; i++) {
        json_decref(missions->list[i].summary);
    }
    free(missions->list);
}
