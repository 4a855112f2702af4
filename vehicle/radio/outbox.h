/* The results of orders, kept until the ground has given a receipt for each; and, since it too must
 * outlast a restart, whether a pilot is flying. */
#pragma once

#include "core/mesh/message.h"

/* For a swarm that has lost the ground. One that fills it goes home. */
enum { OUTBOX_CAPACITY = 96 };

/* Where they outlast a restart, as a line of text each. */
struct outbox_store {
    void (*save)(void *context, const char *text);
    void *context;
    const char *saved; /* what an earlier run left, or NULL; it is read only by outbox_open */
};

struct outbox {
    struct outbox_store store;
    struct mesh_message results[OUTBOX_CAPACITY]; /* oldest first */
    size_t count;
    bool is_piloted;
};

void outbox_open(struct outbox *outbox, struct outbox_store store);

bool outbox_is_full(const struct outbox *outbox);

/* False also while that order has a result here, from before a restart: one receipt would take
 * both. */
bool outbox_has_room_for(const struct outbox *outbox, uint32_t order_id);

/* In place of an order's id, for a result that no order has asked for. */
uint32_t outbox_own_id(int64_t time_ms);

void outbox_note_pilot(struct outbox *outbox, bool is_piloted);

/* A measurement or a failure. There must be room. */
void outbox_add(struct outbox *outbox, const struct mesh_message *result);

void outbox_take_receipts(struct outbox *outbox, const struct mesh_beacon *beacon,
                          uint32_t vehicle_id);
