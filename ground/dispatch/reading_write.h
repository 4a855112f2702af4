/* Stores a single measurement together with its event. Once it is stored, the vehicle gets its
 * receipt and the reading is published. Until then the vehicle keeps the measurement, and repeats
 * it. */
#pragma once

#include "ground/fleet/receipts.h"
#include "ground/record/delivery.h"
#include "ground/record/journal.h"

/* Make this the first member of the write's struct. */
struct reading_write {
    struct store_work work;
    struct fleet_vehicle *vehicle; /* Only for the loop. */
    int64_t heard_ms;
    struct mesh_measurement measurement;
    int64_t task_id;
    struct reading_message message;
    bool is_new; /* False for a repeat, and for a point that the mission does not want any more. */
};

/* Each vehicle has one such write at a time, so a dead disk cannot fill the memory with them. */
struct reading_write reading_write_of(struct store_work work, struct fleet_vehicle *vehicle,
                                      const struct mesh_measurement *measurement, int64_t now_ms);

/* The write's `run` calls the first if it has added the measurement. Its `finish` calls the second.
 */
bool reading_write_add_event(struct reading_write *write, bool is_manual, struct db *db,
                             struct error *err);
void reading_write_acknowledge(const struct reading_write *write, bool is_manual,
                               struct receipts *receipts, struct delivery *delivery);
