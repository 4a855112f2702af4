#include "ground/dispatch/result_batches.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "sql/missions/vehicles.h"
#include "sql/results/shots.h"

struct batch_write {
    struct store_work work;
    const struct order_results *order_results; /* These three are only for the loop. */
    struct batch_inbox *inbox;
    struct fleet_vehicle *vehicle;
    uint32_t vehicle_id;
    int64_t heard_ms;
    struct result results[BATCH_MAX_RESULTS];
    size_t count;

    /* These outlast a failed commit, which may have reached the disk all the same. */
    bool is_stray; /* The vehicle never flew the mission. */
    bool completes_point[BATCH_MAX_RESULTS];
    struct reading_message *messages;
    size_t message_count;
};

/* The caller frees the text. */
static char *describe_done(uint32_t vehicle_id, const char *title, const struct result *result)
{
    const struct mesh_done *done = &result->done;
    struct buffer text = { 0 };

    buffer_append_format(&text, "Vehicle %" PRIu32 " finished %s", vehicle_id, title);
    if (done->reading_count > 0) {
        buffer_append_format(&text, ", with %" PRIu32 " reading%s", done->reading_count,
                             done->reading_count == 1 ? "" : "s");
    }
    if (done->shot_count > 0) {
        buffer_append_format(&text, "%s %" PRIu32 " shot%s",
                             done->reading_count > 0 ? " and" : ", with", done->shot_count,
                             done->shot_count == 1 ? "" : "s");
    }
    buffer_append_text(&text, ".");
    return text.data;
}

static bool store_done(struct batch_write *write, size_t index, struct db *db, struct error *err)
{
    const struct result *result = &write->results[index];
    bool is_new = false;

    if (!missions_complete_point(db, result->mission_id, result->point_id, write->vehicle_id,
                                 result->done.time_ms, &is_new, err)) {
        return false;
    }
    write->completes_point[index] |= is_new;

    struct buffer title = { 0 };
    if (!missions_append_point_title(db, result->mission_id, result->point_id, &title, err)) {
        buffer_free(&title);
        return false;
    }
    char *message = describe_done(write->vehicle_id, title.data, result);
    const struct mission_event event = {
        result->mission_id, write->heard_ms, write->vehicle_id,
        result->point_id,   "measured",      message,
    };
    bool ok = !is_new || missions_add_event(db, &event, err);
    buffer_free(&title);
    free(message);
    return ok;
}

static bool store_readings(struct batch_write *write, struct db *db, struct error *err)
{
    struct reading_key added[BATCH_MAX_RESULTS];
    size_t count;
    bool ok = readings_add(db, write->vehicle_id, write->results, write->count, added, &count, err);

    if (ok && count > 0) {
        free(write->messages);
        write->messages = memory_new(count, sizeof *write->messages);
        write->message_count = count;
    }
    for (size_t i = 0; ok && i < count; i++) {
        ok = readings_load_message(db, added[i], &write->messages[i], err);
    }
    return ok;
}

static bool store_batch(struct store_work *work, struct db *db, struct error *err)
{
    struct batch_write *write = (struct batch_write *)work;
    int64_t task_id = 0;

    if (!vehicles_find_any_task(db, write->vehicle_id, write->results[0].mission_id, &task_id,
                                err)) {
        return false;
    }
    write->is_stray = !task_id;

    bool ok = write->is_stray || store_readings(write, db, err);
    for (size_t i = 0; ok && task_id && i < write->count; i++) {
        if (write->results[i].kind == RESULT_SHOT) {
            ok = shots_add(db, write->vehicle_id, task_id, &write->results[i], err);
        } else if (write->results[i].kind == RESULT_DONE) {
            ok = store_done(write, i, db, err);
        }
    }
    return ok;
}

/* The mission's results are not published for every batch, but only when a point is done, and when
 * results come from a vehicle that has left the mission. */
static void act_on_batch(struct store_work *work, const struct error *failure)
{
    const struct batch_write *write = (struct batch_write *)work;
    const struct order_results *results = write->order_results;
    struct fleet_vehicle *vehicle = write->vehicle;
    int64_t mission_id = write->results[0].mission_id;
    bool is_news = vehicle->work.mission_id != mission_id;

    if (failure) {
        log_warning("results of vehicle %" PRIu32 " are refused: %s", vehicle->id,
                    failure->message);
        return;
    }
    write->inbox->is_stored = write->inbox->is_owed_receipt = true;
    if (write->is_stray) {
        order_results_note_stray(results, vehicle, mission_id);
        return;
    }
    for (size_t i = 0; i < write->message_count; i++) {
        delivery_send(results->delivery, &write->messages[i]);
    }
    for (size_t i = 0; i < write->count; i++) {
        if (write->completes_point[i]) {
            char *title = text_format("point %" PRId64, write->results[i].point_id);
            char *message = describe_done(vehicle->id, title, &write->results[i]);
            free(title);
            journal_log(mission_id, message);
            free(message);
            order_results_note_done(results, vehicle, mission_id, write->results[i].point_id);
            is_news = true;
        }
    }
    if (is_news) {
        store_note_changed_mission(results->store, mission_id);
    }
}

static void release_batch(struct store_work *work)
{
    free(((struct batch_write *)work)->messages);
}

static void store_whole_batch(const struct result_batches *batches, struct batch_inbox *inbox,
                              struct fleet_vehicle *vehicle)
{
    struct batch_write *write = memory_new(1, sizeof *write);

    write->count = batch_unpack(&inbox->receiver.batch, write->results);
    if (write->count == 0) {
        log_warning("a batch of results from vehicle %" PRIu32 " cannot be read", vehicle->id);
        inbox->receiver = (struct batch_receiver){ 0 };
        free(write);
        return;
    }
    write->work = (struct store_work){ .run = store_batch,
                                       .finish = act_on_batch,
                                       .release = release_batch,
                                       .is_pending = &inbox->is_storing };
    write->order_results = batches->results;
    write->inbox = inbox;
    write->vehicle = vehicle;
    write->vehicle_id = vehicle->id;
    write->heard_ms = batches->results->fleet->now_ms;
    store_write(batches->results->store, &write->work);
}

/* Each vehicle has one write at a time, so a dead disk cannot fill the memory with them. */
void result_batches_take_piece(struct result_batches *batches, struct fleet_vehicle *vehicle,
                               const struct mesh_result_piece *piece)
{
    struct batch_inbox *inbox = &batches->inboxes[vehicle->id];

    if (inbox->is_storing) {
        return;
    }
    inbox->is_stored &= piece->batch_id == inbox->receiver.batch.id;
    if (inbox->is_stored) {
        inbox->is_owed_receipt = true;
        return;
    }
    inbox->is_owed_receipt = batch_receiver_take(&inbox->receiver, piece);
    if (!inbox->receiver.missing) {
        inbox->is_owed_receipt = false;
        store_whole_batch(batches, inbox, vehicle);
    }
}

/* Each slot goes on from where the last slot stopped, so that every vehicle is answered. */
void result_batches_send_receipts(struct result_batches *batches, struct mesh_node *node)
{
    struct mesh_message message = { MESH_BATCH_RECEIPTS, .batch_receipts = { .count = 0 } };
    struct mesh_batch_receipts *receipts = &message.batch_receipts;

    for (uint32_t i = 0; i < MESH_MAX_SLOTS && receipts->count < MESH_MAX_BATCH_RECEIPTS; i++) {
        uint32_t id = (batches->next_to_answer + i) % MESH_MAX_SLOTS;
        const struct batch_inbox *inbox = &batches->inboxes[id];
        if (!inbox->is_owed_receipt) {
            continue;
        }
        receipts->list[receipts->count++] =
            (struct mesh_batch_receipt){ id, inbox->receiver.batch.id, inbox->receiver.missing };
        if (!mesh_fits_unfragmented(node, &message)) {
            receipts->count--;
            break;
        }
    }
    if (receipts->count > 0 && mesh_send(node, &message)) {
        for (size_t i = 0; i < receipts->count; i++) {
            batches->inboxes[receipts->list[i].vehicle_id].is_owed_receipt = false;
        }
        batches->next_to_answer = receipts->list[receipts->count - 1].vehicle_id + 1;
    }
}
