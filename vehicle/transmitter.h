/* Fills the vehicle's radio slot with its status and its results. It also records one status each
 * cycle, for the black box and for backfill. It makes no decisions about the flight. */
#pragma once

#include "vehicle/orders/descent_watch.h"
#include "vehicle/radio/stop_relay.h"
#include "vehicle/script/inventory.h"
#include "vehicle/script/sync/received_scripts.h"
#include "vehicle/status.h"
#include "vehicle/swarm/swarm.h"

/* The owner sets the pointers in the first group, and zeroes the other fields. */
struct transmitter {
    const struct vehicle_config *config;
    const struct vehicle_clock *clock;
    struct mesh_node *node;
    const struct outbox *outbox;
    struct result_queue *results;
    const struct separation *separation;
    const struct protocol *protocol;
    const struct status *status;
    const struct orders *orders;
    const struct descent_watch *descent_watch;
    const struct manual *manual;
    struct swarm *swarm;
    struct inventory *inventory;
    struct backfill *backfill;
    const struct received_scripts *received_scripts;
    const struct received_terrain *terrain;
    struct flown_scripts *flown_scripts;
    struct stop_relay *stop_relay;

    unsigned turn_count;
    bool repeats_turn;
    bool is_cramped; /* the status leaves too little room for the queued results */
};

/* Call after mesh_begin_turn has returned true. */
void transmitter_send(struct transmitter *transmitter);

/* Call at every step while the vehicle cannot transmit, so that the record has no gap. */
void transmitter_record_unsent(struct transmitter *transmitter);
