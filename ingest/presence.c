#include "ingest/presence.h"

#include <search.h>
#include <stdlib.h>

#include "core/base/memory.h"

enum { ONLINE_MS = 10000 };

struct sighting {
    int64_t drone_id;
    int64_t time_ms;
};

struct listing {
    json_t *ids;
    int64_t now_ms;
};

static int compare_drones(const void *left, const void *right)
{
    const struct sighting *a = left;
    const struct sighting *b = right;

    return (a->drone_id > b->drone_id) - (a->drone_id < b->drone_id);
}

void presence_note(struct presence *presence, int64_t drone_id, int64_t time_ms)
{
    struct sighting sighting = { drone_id, time_ms };
    struct sighting **place = memory_require(tsearch(&sighting, &presence->drones, compare_drones));

    if (*place == &sighting) {
        *place = memory_new(1, sizeof sighting);
    }
    if (time_ms >= (*place)->time_ms) {
        **place = sighting;
    }
}

static void list_if_recent(const void *node, VISIT visit, void *context)
{
    const struct sighting *sighting = *(const struct sighting *const *)node;
    struct listing *listing = context;

    if ((visit == postorder || visit == leaf) && listing->now_ms - sighting->time_ms < ONLINE_MS) {
        json_array_append_new(listing->ids, json_integer(sighting->drone_id));
    }
}

json_t *presence_list(const struct presence *presence, int64_t now_ms)
{
    struct listing listing = { json_array(), now_ms };

    twalk_r(presence->drones, list_if_recent, &listing);
    return listing.ids;
}

void presence_free(struct presence *presence)
{
    tdestroy(presence->drones, free);
}
