#include "ground/radio/backfill_gaps.h"

#include <string.h>

#include "core/mesh/sample.h"

/* One or two lost statuses are not worth the air time of a backfill. */
enum { SHORTEST_GAP_MS = 1000 };

enum { GIVE_UP_AFTER_MS = 15 * 60000, STORE_PERIOD_MS = 10000 };

static void add_gap(struct fleet_vehicle_backfill *history, struct history_gap gap, int64_t now_ms)
{
    if (history->gap_count == 0) {
        history->progress_ms = now_ms;
    }
    if (history->gap_count == FLEET_VEHICLE_MAX_GAPS) {
        /* Stretching the last gap does no harm: a sample that arrives twice is stored once. */
        history->gaps[FLEET_VEHICLE_MAX_GAPS - 1].before_ms = gap.before_ms;
    } else {
        history->gaps[history->gap_count++] = gap;
    }
}

static void close_first_gap(struct fleet_vehicle_backfill *history)
{
    memmove(history->gaps, history->gaps + 1, --history->gap_count * sizeof *history->gaps);
}

/* An empty reply means that the vehicle has nothing more for the gap. */
static void take_reply(const struct backfill_gaps *backfill, struct fleet_vehicle *vehicle,
                       const struct mesh_backfill *reply)
{
    struct stream_name stream;
    struct mesh_status past;

    vehicle->backfill.progress_ms = backfill->fleet->now_ms;
    if (reply->count == 0) {
        close_first_gap(&vehicle->backfill);
    }
    for (size_t i = 0; i < reply->count && sample_to_status(&reply->samples[i], &past); i++) {
        if (!store_find_stream(backfill->store, vehicle, past.time_ms, &stream)) {
            return;
        }
        publisher_send_sample(backfill->publisher, &stream, &past);
        vehicle->backfill.gaps[0].after_ms = past.time_ms;
    }
}

void backfill_gaps_hear(const struct backfill_gaps *backfill, struct fleet_vehicle *vehicle,
                        const struct mesh_status *status)
{
    struct fleet_vehicle_backfill *history = &vehicle->backfill;
    int64_t now_ms = backfill->fleet->now_ms;
    int64_t last_ms =
        vehicle->status.vehicle_id ? vehicle->status.time_ms : history->complete_until_ms;
    bool has_history =
        (vehicle->work.task_id || vehicle->safety.is_presumed_down) && last_ms && status->boot_id;

    if (history->gap_count > 0 && status->backfill.after_ms == history->gaps[0].after_ms &&
        store_is_ready(backfill->store)) {
        take_reply(backfill, vehicle, &status->backfill);
    }
    if (history->gap_count > 0 && now_ms - history->progress_ms > GIVE_UP_AFTER_MS) {
        close_first_gap(history);
    }
    if (has_history && status->time_ms - last_ms >= SHORTEST_GAP_MS) {
        add_gap(history, (struct history_gap){ last_ms, status->time_ms }, now_ms);
    }
    history->complete_until_ms =
        history->gap_count > 0 ? history->gaps[0].after_ms : status->time_ms;
    if (has_history && status->time_ms / STORE_PERIOD_MS != last_ms / STORE_PERIOD_MS) {
        fleet_vehicle_mark_unsaved(vehicle);
    }
}

void backfill_gaps_send_requests(struct backfill_gaps *backfill, struct mesh_node *node)
{
    const struct fleet_state *fleet = backfill->fleet;

    for (size_t i = 0; i < fleet->vehicle_count; i++) {
        const struct fleet_vehicle *vehicle = &fleet->vehicles[backfill->next_to_ask];
        if (vehicle->contact.is_online && vehicle->backfill.gap_count > 0) {
            const struct history_gap *gap = &vehicle->backfill.gaps[0];
            const struct mesh_message request = {
                MESH_BACKFILL_REQUEST,
                .backfill_request = { vehicle->id, gap->after_ms, gap->before_ms },
            };
            if (!mesh_send(node, &request)) {
                return;
            }
        }
        backfill->next_to_ask = (backfill->next_to_ask + 1) % fleet->vehicle_count;
    }
}
