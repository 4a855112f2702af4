/* Sees each reading into the history. fleet.db counts a reading as delivered once it has been seen
 * in telemetry.db, and until then the reading is published again from time to time. If the history
 * is not kept in this data folder, the broker's acknowledgement has to do. */
#pragma once

#include "ground/record/publisher.h"

struct delivery {
    const struct fleet_state *fleet;
    struct store *store;
    const struct publisher *publisher;

    bool has_work;    /* fleet.db may have readings that are not delivered. */
    bool has_backlog; /* They may not have been published since the ground started. */
    bool has_history; /* As of the latest look. */
    bool is_looking;
    bool is_marking;
    int64_t look_ms;
    bool broker_has_all; /* The broker has acknowledged every reading that was published. */

    /* The readings that have been missing since the timer started. */
    struct reading_message *missing;
    size_t missing_count;
    struct resend_timer timer;
};

/* Adds a task that publishes what an earlier run of the ground has left undelivered. */
void delivery_open(struct delivery *delivery);
void delivery_release(struct delivery *delivery);

/* Publishes a message whose readings fleet.db has just stored, unless it is empty. */
void delivery_send(struct delivery *delivery, const struct reading_message *reading);

/* Call this when the broker has everything that was published. */
void delivery_note_acknowledged(struct delivery *delivery);

/* Call this in each round of decisions. */
void delivery_step(struct delivery *delivery);
