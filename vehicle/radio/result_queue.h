/* The readings, shots and ends of orders that the ground has yet to store. They go to the ground in
 * order, one batch at a time, so an order is never done before its readings have arrived. A plain
 * measurement and a failure do not queue here, but in the outbox. */
#pragma once

#include "core/results/transfer.h"
#include "vehicle/radio/result_log.h"

/* More than an hour of one reading a second. */
enum { RESULT_QUEUE_CAPACITY = 4000 };

struct result_queue {
    struct result_list list;
    struct result_log log;
    struct batch_sender sender;
    size_t batch_count; /* how many of the oldest results are in the sender's batch */
};

void result_queue_open(struct result_queue *queue, struct text_store store);
void result_queue_release(struct result_queue *queue);

/* Call regularly, so that changes are saved. */
void result_queue_tend(struct result_queue *queue, int64_t now_ms);

size_t result_queue_count(const struct result_queue *queue);
bool result_queue_has_room(const struct result_queue *queue, size_t count);

/* The caller checks for room first, except for the end of an order, which is always taken. */
void result_queue_add(struct result_queue *queue, const struct result *result);

bool result_queue_has_done(const struct result_queue *queue, int64_t mission_id, int64_t point_id);

/* The piece to send next, of at most `room` bytes. Its length is 0 if there is none. */
struct mesh_result_piece result_queue_piece(struct result_queue *queue, size_t room);

/* Returns true if all that the ground lacks of the batch has now been sent once more. */
bool result_queue_note_sent(struct result_queue *queue, const struct mesh_result_piece *piece);

void result_queue_take_receipts(struct result_queue *queue,
                                const struct mesh_batch_receipts *receipts, uint32_t vehicle_id);
