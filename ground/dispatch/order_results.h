/* Deals with the end of an order: a single measurement, a failure, or the word from a batch that
 * the work is done. A vehicle repeats a result until it gets a receipt, so the same result can
 * arrive more than once. */
#pragma once

#include "ground/assign/swarm_auction.h"
#include "ground/dispatch/reading_write.h"
#include "ground/scripts/script_library.h"

struct order_results {
    const struct fleet_state *fleet;
    struct store *store;
    struct receipts *receipts;
    struct delivery *delivery;
    struct journal *journal;
    struct active_missions *missions;
    struct swarm_auction *auction;
    const struct script_library *library;
};

/* The measurement takes effect, and gets its receipt, once it has been stored. */
void order_results_take_measurement(const struct order_results *results,
                                    struct fleet_vehicle *vehicle,
                                    const struct mesh_measurement *measurement);

/* The failure takes effect at once, and gets its receipt once its effects have been stored. */
void order_results_take_failure(const struct order_results *results, struct fleet_vehicle *vehicle,
                                const struct mesh_failure *failure);

/* Call the first once fleet.db has marked a point as done, and the second for a result of a mission
 * that the vehicle never flew. */
void order_results_note_done(const struct order_results *results, struct fleet_vehicle *vehicle,
                             int64_t mission_id, int64_t point_id);
void order_results_note_stray(const struct order_results *results,
                              const struct fleet_vehicle *vehicle, int64_t mission_id);
