/* Deals with the two results that an order can have: a measurement or a failure. A vehicle repeats
 * a result until it gets a receipt, so the same result can arrive more than once. */
#pragma once

#include "ground/assign/swarm_auction.h"
#include "ground/dispatch/reading_write.h"

struct order_results {
    const struct fleet_state *fleet;
    struct store *store;
    struct receipts *receipts;
    struct delivery *delivery;
    struct journal *journal;
    struct active_missions *missions;
    struct swarm_auction *auction;
};

/* The measurement takes effect, and gets its receipt, once it has been stored. */
void order_results_take_measurement(const struct order_results *results,
                                    struct fleet_vehicle *vehicle,
                                    const struct mesh_measurement *measurement);

/* The failure takes effect at once, and gets its receipt once its effects have been stored. */
void order_results_take_failure(const struct order_results *results, struct fleet_vehicle *vehicle,
                                const struct mesh_failure *failure);
