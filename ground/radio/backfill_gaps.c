#include "ground/radio/backfill_gaps.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/mesh/sample.h"
#include "sql/missions/vehicles.h"

enum { GIVE_UP_AFTER_MS = 15 * 60000, STORE_PERIOD_MS = 30000 };

void backfill_gaps_add(const struct backfill_gaps *backfill, struct fleet_vehicle *vehicle,
                       struct history_gap gap)
{
    struct fleet_vehicle_backfill *history = &vehicle->backfill;

    if (history->gap_count == 0) {
        history->progress_ms = backfill->fleet->now_ms;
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

/* Looks up the stream in which each sample of a reply belongs. */
struct reply_task {
    struct store_work work;
    const struct publisher *publisher;
    struct fleet_vehicle *vehicle; /* Only for the loop. */
    uint32_t vehicle_id;
    struct mesh_backfill reply;
    struct stream_name streams[MESH_MAX_BACKFILL];
};

static bool find_streams(struct store_work *work, struct db *db, struct error *err)
{
    struct reply_task *task = (struct reply_task *)work;
    bool ok = true;

    for (size_t i = 0; ok && i < task->reply.count; i++) {
        ok = vehicles_find_stream(db, task->vehicle_id,
                                  task->reply.samples[i].numbers[SAMPLE_TIME_MS], &task->streams[i],
                                  err);
    }
    return ok;
}

/* After a failure the gap stays as it is, so the vehicle sends the same samples again. */
static void publish_reply(struct store_work *work, const struct error *failure)
{
    const struct reply_task *task = (struct reply_task *)work;
    const struct mesh_backfill *reply = &task->reply;
    struct fleet_vehicle_backfill *history = &task->vehicle->backfill;
    struct mesh_status past;

    if (failure || history->gap_count == 0 || history->gaps[0].after_ms != reply->after_ms) {
        return;
    }
    for (size_t i = 0; i < reply->count && sample_to_status(&reply->samples[i], &past); i++) {
        publisher_send_sample(task->publisher, &task->streams[i], &past);
        history->gaps[0].after_ms = past.time_ms;
    }
}

/* An empty reply means that the vehicle has nothing more for the gap. */
static void take_reply(const struct backfill_gaps *backfill, struct fleet_vehicle *vehicle,
                       const struct mesh_backfill *reply)
{
    struct fleet_vehicle_backfill *history = &vehicle->backfill;
    bool is_task_stored = !vehicle->work.task_since_ms;

    history->progress_ms = backfill->fleet->now_ms;
    if (reply->count == 0) {
        close_first_gap(history);
    } else if (is_task_stored && !history->is_placing_reply) {
        struct reply_task *task = memory_new(1, sizeof *task);
        *task = (struct reply_task){
            .work = { .run = find_streams,
                      .finish = publish_reply,
                      .is_pending = &history->is_placing_reply },
            .publisher = backfill->publisher,
            .vehicle = vehicle,
            .vehicle_id = vehicle->id,
            .reply = *reply,
        };
        store_add_task(backfill->store, &task->work);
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

    if (history->gap_count > 0 && status->backfill.after_ms == history->gaps[0].after_ms) {
        take_reply(backfill, vehicle, &status->backfill);
    }
    if (history->gap_count > 0 && now_ms - history->progress_ms > GIVE_UP_AFTER_MS) {
        close_first_gap(history);
    }
    if (has_history && status->time_ms - last_ms >= BACKFILL_SHORTEST_GAP_MS) {
        backfill_gaps_add(backfill, vehicle, (struct history_gap){ last_ms, status->time_ms });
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
