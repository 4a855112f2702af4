#include "ground/dispatch/order_results.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "ground/dispatch/service.h"
#include "sql/missions/vehicles.h"

/* After a measurement, the latest status still says "measuring" for up to this long. */
enum { NEXT_STATUS_MS = 2000 };

enum { REST_AFTER_FAILURE_MS = 30000 };

struct measurement_write {
    struct reading_write base;
    const struct order_results *results;
};

/* Nothing is stored if the vehicle has no task in the mission, because it never flew the mission.
 */
static bool store_measurement(struct store_work *work, struct db *db, struct error *err)
{
    struct reading_write *write = (struct reading_write *)work;
    const struct mesh_measurement *measurement = &write->measurement;
    bool is_added = false;

    return vehicles_find_any_task(db, measurement->vehicle_id, measurement->mission_id,
                                  &write->task_id, err) &&
           (!write->task_id || missions_add_measurement(db, measurement, &is_added, err)) &&
           (!is_added || reading_write_add_event(write, false, db, err));
}

void order_results_note_stray(const struct order_results *results,
                              const struct fleet_vehicle *vehicle, int64_t mission_id)
{
    journal_vehicle(results->journal, vehicle, "stray_report",
                    "sent a measurement for mission %" PRId64 ", which it never flew.", mission_id);
}

void order_results_note_done(const struct order_results *results, struct fleet_vehicle *vehicle,
                             int64_t mission_id, int64_t point_id)
{
    vehicle->failures.streak = 0;
    swarm_auction_note_result(results->auction, mission_id);
    battery_note_measurement(vehicle);
    active_missions_note_measured(results->missions, mission_id, point_id);
    if (vehicle->work.duty == DUTY_IDLE) {
        fleet_vehicle_let_finish(vehicle, results->fleet->now_ms + NEXT_STATUS_MS);
    }
}

static void act_on_measurement(struct store_work *work, const struct error *failure)
{
    const struct order_results *results = ((struct measurement_write *)work)->results;
    const struct reading_write *write = (struct reading_write *)work;
    const struct mesh_measurement *measurement = &write->measurement;
    struct fleet_vehicle *vehicle = write->vehicle;

    if (failure) {
        return;
    }
    reading_write_acknowledge(write, false, results->receipts, results->delivery);
    if (!write->task_id) {
        order_results_note_stray(results, vehicle, measurement->mission_id);
    }
    if (write->is_new) {
        order_results_note_done(results, vehicle, measurement->mission_id, measurement->point_id);
    }
}

void order_results_take_measurement(const struct order_results *results,
                                    struct fleet_vehicle *vehicle,
                                    const struct mesh_measurement *measurement)
{
    const struct store_work work = { .run = store_measurement, .finish = act_on_measurement };
    struct measurement_write *write = memory_new(1, sizeof *write);

    *write = (struct measurement_write){
        .base = reading_write_of(work, vehicle, measurement, results->fleet->now_ms),
        .results = results,
    };
    store_write(results->store, &write->base.work);
}

/* A vehicle that keeps failing says nothing about a point, as long as another vehicle works. */
static bool may_be_the_points_fault(const struct fleet_state *fleet,
                                    const struct fleet_vehicle *failed)
{
    FOR_EACH_VEHICLE (other, fleet) {
        if (failed->failures.streak > 0 && other->failures.streak == 0 &&
            other->contact.is_online && other->status.ready) {
            return false;
        }
    }
    return true;
}

static bool is_excused(const struct order_results *results, const struct fleet_vehicle *vehicle,
                       int64_t point_id)
{
    struct active_mission *active =
        active_missions_find(results->missions, vehicle->work.mission_id);

    return active && !may_be_the_points_fault(results->fleet, vehicle) &&
           progress_excuse_failure(&active->progress, point_id);
}

/* The failure says nothing about scripts that have been saved since the order was given. */
static void note_script_failure(const struct order_results *results,
                                const struct fleet_vehicle *vehicle, const char *reason)
{
    struct active_mission *active =
        active_missions_find(results->missions, vehicle->work.mission_id);
    uint32_t label = script_library_label(results->library);

    if (active && vehicle->scripts.admitted_label == label) {
        progress_note_script_failure(&active->progress, label, reason);
    }
}

static void recall_after_failure(const struct order_results *results, struct fleet_vehicle *vehicle,
                                 const struct mesh_failure *failure)
{
    int64_t point_id = failure->point_id ? failure->point_id : vehicle->work.point_id;
    /* A pilot or a failsafe that takes over says nothing about the point. */
    bool counts_against_point = !failure->overruled && !is_excused(results, vehicle, point_id);

    vehicle->failures.rest_until_ms = results->fleet->now_ms + REST_AFTER_FAILURE_MS;
    vehicle->failures.streak += !failure->overruled;
    if (!fleet_vehicle_duty(vehicle)->is_coming_down) {
        journal_vehicle(results->journal, vehicle, "sent_home", "is ordered home.");
        fleet_vehicle_set_duty(vehicle, DUTY_RECALLED);
    }
    note_script_failure(results, vehicle, failure->reason);
    if (counts_against_point) {
        active_missions_note_failed_attempt(results->missions, vehicle->work.mission_id, point_id,
                                            failure->reason);
    }
}

static void report_failure(struct journal *journal, const struct fleet_vehicle *vehicle,
                           const struct mesh_failure *failure)
{
    if (failure->falls_back) {
        journal_vehicle(journal, vehicle, "protocol_failed",
                        "falls back to the last protocol that worked, or to the shipped protocol, "
                        "after this error: %s",
                        failure->reason);
    } else {
        journal_vehicle(journal, vehicle, "order_failed", "%s: %s",
                        failure->overruled ? "had its order interrupted" : "failed its order",
                        failure->reason);
    }
}

/* The point is measured, so the vehicle goes on with its work. */
static void report_error_after_result(struct journal *journal, struct fleet_vehicle *vehicle,
                                      const struct mesh_failure *failure)
{
    if (failure->order_id <= vehicle->failures.latest_error_id) {
        return;
    }
    char *message = text_format(
        "Vehicle %" PRIu32 " measured point %" PRId64 ", and then its protocol failed%s: %s",
        vehicle->id, failure->point_id,
        failure->falls_back ? ", so it falls back to another version" : "", failure->reason);

    vehicle->failures.latest_error_id = failure->order_id;
    journal_add(journal, (struct mission_event){ .mission_id = failure->measured_mission_id,
                                                 .drone_id = vehicle->id,
                                                 .point_id = failure->point_id,
                                                 .code = "protocol_failed",
                                                 .message = message });
    free(message);
}

static void act_on_failure(const struct order_results *results, struct fleet_vehicle *vehicle,
                           const struct mesh_failure *failure)
{
    const struct duty_row *duty = fleet_vehicle_duty(vehicle);

    if (failure->order_id <= vehicle->failures.latest_order_id) {
        return;
    }
    vehicle->failures.latest_order_id = failure->order_id;
    report_failure(results->journal, vehicle, failure);
    if (failure->overruled) {
        service_withdraw(vehicle);
    }
    if (failure->order_id != vehicle->work.order_id || !duty->has_order) {
        return;
    }
    if (!failure->falls_back) {
        recall_after_failure(results, vehicle, failure);
    } else if (duty->flies_mission) {
        fleet_vehicle_set_duty(vehicle, DUTY_HOLDING);
        active_missions_replan(results->missions, vehicle);
    }
}

/* Stores nothing itself: it finishes once the earlier writes and the vehicle's record are stored.
 */
struct receipt_write {
    struct store_work work;
    struct receipts *receipts;
    struct mesh_receipt receipt;
};

static bool store_nothing(struct store_work *work, struct db *db, struct error *err)
{
    (void)work;
    (void)db;
    (void)err;
    return true;
}

static void give_receipt(struct store_work *work, const struct error *failure)
{
    const struct receipt_write *write = (struct receipt_write *)work;

    if (!failure) {
        receipts_add(write->receipts, write->receipt.vehicle_id, write->receipt.order_id);
    }
}

void order_results_take_failure(const struct order_results *results, struct fleet_vehicle *vehicle,
                                const struct mesh_failure *failure)
{
    if (failure->measured_mission_id) {
        report_error_after_result(results->journal, vehicle, failure);
    } else {
        act_on_failure(results, vehicle, failure);
    }
    if (vehicle->failures.is_storing) {
        return;
    }
    struct receipt_write *write = memory_new(1, sizeof *write);
    *write = (struct receipt_write){
        .work = { .run = store_nothing,
                  .finish = give_receipt,
                  .is_pending = &vehicle->failures.is_storing,
                  .is_small = true },
        .receipts = results->receipts,
        .receipt = { vehicle->id, failure->order_id },
    };
    store_write(results->store, &write->work);
}
