#include "ground/cli/sim/demo.h"

#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/ipc/client.h"
#include "sql/missions/queue.h"

enum { POLL_PERIOD_MS = 250, CALL_TIMEOUT_MS = 2000 };

/* Each point has the same chance, and none is picked twice. */
static json_t *pick_points(struct demo *demo)
{
    const struct site *site = &demo->site->given;
    json_t *ids = json_array();

    for (size_t i = 0; i < site->point_count; i++) {
        size_t picked = json_array_size(ids);
        if (random_below(&demo->random, (uint32_t)(site->point_count - i)) + picked <
                demo->points_per_request &&
            zones_edge_distance_m(&demo->site->zones, site->points[i].place, 0) >= ZONE_MARGIN_M) {
            json_array_insert_new(ids, random_below(&demo->random, (uint32_t)picked + 1),
                                  json_integer(site->points[i].id));
        }
    }
    return ids;
}

void demo_step(struct demo *demo)
{
    struct error err;
    int64_t queued;

    if (monotonic_ms() < demo->next_poll_ms) {
        return;
    }
    demo->next_poll_ms = monotonic_ms() + POLL_PERIOD_MS;
    if (queue_count(demo->fleet, &queued, &err) && queued == 0) {
        json_t *request = json_pack("{s:s, s:o}", "name", "Demo", "points", pick_points(demo));
        bool sent = json_discard(ipc_call(&IPC_GROUND, "request", request, CALL_TIMEOUT_MS, &err));
        if (!sent && !demo->failing) {
            log_warning("the demo's request is refused: %s", err.message);
        }
        demo->failing = !sent;
        json_decref(request);
    }
}
