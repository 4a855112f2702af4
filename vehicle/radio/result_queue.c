#include "vehicle/radio/result_queue.h"

#include <stdlib.h>

#include "core/base/log.h"

void result_queue_open(struct result_queue *queue, struct text_store store)
{
    *queue = (struct result_queue){ 0 };
    result_log_open(&queue->log, store, &queue->list);
}

void result_queue_release(struct result_queue *queue)
{
    result_log_release(&queue->log);
    free(queue->list.results);
}

void result_queue_tend(struct result_queue *queue, int64_t now_ms)
{
    result_log_tend(&queue->log, now_ms);
}

size_t result_queue_count(const struct result_queue *queue)
{
    return queue->list.count;
}

bool result_queue_has_room(const struct result_queue *queue, size_t count)
{
    return queue->list.count + count <= RESULT_QUEUE_CAPACITY;
}

/* The ground gives no receipt for a batch that it cannot read, so one such result would hold up all
 * the later results for ever. */
void result_queue_add(struct result_queue *queue, const struct result *result)
{
    struct result unpacked[BATCH_MAX_RESULTS];
    struct batch batch;

    batch_pack(result, 1, &batch);
    if (batch_unpack(&batch, unpacked) == 0) {
        log_warning(
            "a reading or a shot is dropped, because its place or attitude is out of range");
        return;
    }
    result_list_add(&queue->list, result);
}

bool result_queue_has_done(const struct result_queue *queue, int64_t mission_id, int64_t point_id)
{
    for (size_t i = 0; i < queue->list.count; i++) {
        const struct result *result = &queue->list.results[i];
        if (result->kind == RESULT_DONE && result->point_id == point_id &&
            result->mission_id == mission_id) {
            return true;
        }
    }
    return false;
}

/* A batch takes all that has gathered since the last batch, so batches grow on a poor link. */
struct mesh_result_piece result_queue_piece(struct result_queue *queue, size_t room)
{
    if (queue->list.count == 0) {
        return (struct mesh_result_piece){ 0 };
    }
    if (queue->batch_count == 0) {
        queue->batch_count =
            batch_pack(queue->list.results, queue->list.count, &queue->sender.batch);
        batch_sender_begin(&queue->sender);
    }
    return batch_sender_piece(&queue->sender, room);
}

bool result_queue_note_sent(struct result_queue *queue, const struct mesh_result_piece *piece)
{
    return batch_sender_note_sent(&queue->sender, piece);
}

void result_queue_take_receipts(struct result_queue *queue,
                                const struct mesh_batch_receipts *receipts, uint32_t vehicle_id)
{
    for (size_t i = 0; i < receipts->count && queue->batch_count > 0; i++) {
        const struct mesh_batch_receipt *receipt = &receipts->list[i];
        if (receipt->vehicle_id != vehicle_id || receipt->batch_id != queue->sender.batch.id) {
            continue;
        }
        if (receipt->missing_blocks) {
            batch_sender_note_missing(&queue->sender, receipt->missing_blocks);
        } else {
            result_list_drop_oldest(&queue->list, queue->batch_count);
            queue->batch_count = 0;
        }
    }
}
