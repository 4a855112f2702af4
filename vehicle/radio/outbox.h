/* Keeps single measurements and failures until the ground has sent a receipt for each; other
 * results are in result_queue.h. It also keeps whether a pilot is flying, because that too must
 * survive a restart of this program. Each change is saved as soon as the disk allows, and nothing
 * waits for that. */
#pragma once

#include "core/base/buffer.h"
#include "vehicle/common/config.h"
#include "vehicle/common/repeated_job.h"

/* Enough for a swarm that has lost the ground. A vehicle goes home when its outbox is full. */
enum { OUTBOX_CAPACITY = 96 };

struct outbox {
    struct text_store store;
    struct mesh_message results[OUTBOX_CAPACITY]; /* oldest first */
    size_t count;
    bool is_piloted;

    struct repeated_job saving;
    struct buffer text; /* this and `is_saved` belong to the job while the job runs */
    bool is_saved;
    bool text_says_piloted;
    bool disk_may_say_piloted;
    bool needs_retry;
    int64_t retry_ms;
};

void outbox_open(struct outbox *outbox, struct text_store store);
void outbox_release(struct outbox *outbox);

/* Tries a failed save again. Call it regularly. */
void outbox_tend(struct outbox *outbox, int64_t now_ms);

bool outbox_is_full(const struct outbox *outbox);

/* Also returns false if the order already has a result here, from before a restart. One receipt
 * would remove both results. */
bool outbox_has_room_for(const struct outbox *outbox, uint32_t order_id);

bool outbox_has_measurement(const struct outbox *outbox, int64_t mission_id, int64_t point_id);

/* Makes up an order id for a result that the ground did not order, so that it can get a receipt. */
uint32_t outbox_own_id(int64_t time_ms);

void outbox_note_pilot(struct outbox *outbox, bool is_piloted);

/* Whether the disk may still say that a pilot is flying, although the pilot has landed. */
bool outbox_has_stale_pilot(const struct outbox *outbox);

/* The result is a measurement or a failure. The outbox must not be full. */
void outbox_add(struct outbox *outbox, const struct mesh_message *result);

void outbox_take_receipts(struct outbox *outbox, const struct mesh_beacon *beacon,
                          uint32_t vehicle_id);
