#include "ingest/presence.h"

#include <search.h>
#include <stdlib.h>

#include "core/base/memory.h"

enum { ONLINE_MS = 10000 };

struct last_heard {
    int64_t drone_id;
    int64_t time_ms;
};

struct online_list {
    json_t *ids;
    int64_t now_ms;
};

static int compare_drones(const void *left, const void *right)
{
    const struct last_heard *a = left;
    const struct last_heard *b = right;

    return (a->drone_id > b->drone_id) - (a->drone_id < b->drone_id);
}

void presence_note(struct presence *presence, int64_t drone_id, int64_t time_ms)
{
    struct last_heard last_heard = { drone_id, time_ms };
    struct last_heard **place =
        memory_require(tsearch(&last_heard, &presence->drones, compare_drones));

    if (*place == &last_heard) {
        *place = memory_new(1, sizeof last_heard);
    }
    if (time_ms >= (*place)->time_ms) {
        **place = last_heard;
    }
}

static void list_if_recent(const void *node, VISIT visit, void *context)
{
    const struct last_heard *last_heard = *(const struct last_heard *const *)node;
    struct online_list *online_list = context;

    if ((visit == postorder || visit == leaf) &&
        online_list->now_ms - last_heard->time_ms < ONLINE_MS) {
        json_array_append_new(online_list->ids, json_integer(last_heard->drone_id));
    }
}

json_t *presence_list(const struct presence *presence, int64_t now_ms)
{
    struct online_list online_list = { json_array(), now_ms };

    twalk_r(presence->drones, list_if_recent, &online_list);
    return online_list.ids;
}

void presence_free(struct presence *presence)
{
    tdestroy(presence->drones, free);
}
