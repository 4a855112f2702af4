#include "ground/radio/uplink.h"

#include "core/base/memory.h"
#include "core/mesh/sample.h"
#include "ground/dispatch/descent_reports.h"
#include "ground/dispatch/position_events.h"
#include "ground/dispatch/service.h"
#include "ground/fleet/contact.h"
#include "ground/fleet/pad_centre.h"
#include "ground/radio/equipment_reports.h"
#include "ground/radio/original_schema.h"
#include "sql/missions/vehicles.h"

/* The fleet topic gets a vehicle's status this often, and at once when its mode changes. */
enum { REPORT_PERIOD_MS = 1000 };

/* A vehicle is ahead of the ground's order ids after a restart that has lost a stop, and after the
 * database has been restored from a backup. The ground then does not know why the vehicle was
 * stopped, as for a fresh battery, and may not even know that it is flying. */
static void recall_for_unknown_order(const struct uplink *uplink, struct fleet_vehicle *vehicle)
{
    service_withdraw(vehicle);
    if (fleet_vehicle_duty(vehicle)->has_order || !vehicle->status.landed) {
        journal_vehicle(uplink->journal, vehicle, "sent_home",
                        "has an order that the ground has no record of, and is ordered home.");
        fleet_vehicle_set_duty(vehicle, geo_is_fix(vehicle->pad) ? DUTY_RECALLED : DUTY_PARKED);
    }
}

static void check_order_id(const struct uplink *uplink, struct fleet_vehicle *vehicle,
                           bool is_first_status)
{
    if (fleet_vehicle_adopt_order_id(vehicle)) {
        recall_for_unknown_order(uplink, vehicle);
    } else if (is_first_status && fleet_vehicle_renew_reused_order_id(vehicle) &&
               vehicle->status.landed) {
        service_withdraw(vehicle); /* It may have been called home for a fresh battery. */
    }
}

/* A warning is repeated in each mission, so that the mission's events explain a short flight. */
static void report_battery_warning(const struct uplink *uplink, struct fleet_vehicle *vehicle)
{
    struct fleet_vehicle_warning *told = &vehicle->battery_warning;
    const char *warning = battery_warning(uplink->fleet->config, vehicle);
    int64_t mission_id = vehicle->work.mission_id;

    if (warning && (warning != told->text || (mission_id && mission_id != told->mission_id))) {
        journal_vehicle(uplink->journal, vehicle, "battery_warning", "has a battery warning: %s.",
                        warning);
    }
    *told = (struct fleet_vehicle_warning){ warning, mission_id };
}

static void publish_status(const struct uplink *uplink, struct fleet_vehicle *vehicle, bool is_news)
{
    const struct stream_name stream = { vehicle->work.task_mission_id, vehicle->work.task_id,
                                        STREAM_DRONE, vehicle->id };
    const struct mesh_status kept = sample_status_for_history(&vehicle->status);

    publisher_send_sample(uplink->publisher, &stream, &kept);
    if (is_news || uplink->fleet->now_ms - vehicle->reported_ms >= REPORT_PERIOD_MS) {
        vehicle->reported_ms = uplink->fleet->now_ms;
        vehicle_report_publish(uplink->report, vehicle);
    }
}

struct enrolment_write {
    struct store_work work;
    struct fleet_vehicle *vehicle; /* Only for the loop. */
    uint32_t vehicle_id;
    int64_t sensor_id;
};

static bool store_enrolment(struct store_work *work, struct db *db, struct error *err)
{
    struct enrolment_write *write = (struct enrolment_write *)work;
    struct vehicle_record record;

    /* A commit that has failed may have reached the disk all the same. */
    if (!vehicles_load(db, write->vehicle_id, &record, err)) {
        return false;
    }
    write->sensor_id = record.sensor_id;
    return record.sensor_id || vehicles_enrol(db, write->vehicle_id, &write->sensor_id, err);
}

static void act_on_enrolment(struct store_work *work, const struct error *failure)
{
    const struct enrolment_write *write = (struct enrolment_write *)work;

    if (!failure) {
        fleet_vehicle_enrol(write->vehicle, write->sensor_id);
    }
}

/* The vehicle's statuses are ignored until this has been stored. */
static void enrol(const struct uplink *uplink, struct fleet_vehicle *vehicle)
{
    if (!vehicle->is_enrolling) {
        struct enrolment_write *write = memory_new(1, sizeof *write);
        *write = (struct enrolment_write){
            .work = { .run = store_enrolment,
                      .finish = act_on_enrolment,
                      .is_pending = &vehicle->is_enrolling },
            .vehicle = vehicle,
            .vehicle_id = vehicle->id,
        };
        store_write(uplink->store, &write->work);
    }
}

static void hear_status(const struct uplink *uplink, const struct mesh_status *status)
{
    struct fleet_vehicle *vehicle = fleet_state_find(uplink->fleet, status->vehicle_id);

    if (!vehicle || (vehicle->contact.is_online && status->time_ms <= vehicle->status.time_ms)) {
        return;
    }
    if (!fleet_vehicle_is_enrolled(vehicle)) {
        enrol(uplink, vehicle);
        return;
    }
    bool is_first_status = !vehicle->status.vehicle_id;
    bool is_news = !vehicle->contact.is_online || status->mode != vehicle->status.mode ||
                   status->landed != vehicle->status.landed;
    if (!vehicle->contact.is_online) {
        journal_vehicle(uplink->journal, vehicle, "in_contact", "is in contact.");
    }

    /* These compare the new status with the previous status. */
    backfill_gaps_hear(uplink->backfill, vehicle, status);
    battery_hear(uplink->fleet->config, vehicle, status);
    position_events_hear(uplink->journal, vehicle, status);
    pad_centre_hear(vehicle, status);
    descent_reports_hear(uplink->journal, vehicle, status);
    script_sender_hear(uplink->script_sender, vehicle, status);
    terrain_sender_hear(uplink->terrain_sender, status, uplink->fleet->now_ms);
    upgrade_notices_hear(uplink->upgrades, vehicle, status);
    service_hear(uplink->journal, vehicle, status);

    contact_take_status(uplink->fleet, vehicle, status);
    equipment_reports_hear(uplink->store, vehicle, status);
    height_watch_hear(uplink->heights, vehicle);
    fleet_vehicle_learn_pad(vehicle);
    pad_centre_tend(vehicle);
    check_order_id(uplink, vehicle, is_first_status);
    swarm_auction_hear(uplink->auction, vehicle);
    traffic_relay_hear(uplink->traffic, vehicle);
    script_recorder_hear(uplink->script_recorder, vehicle);
    contact_note_obedience(uplink->fleet, vehicle);
    report_battery_warning(uplink, vehicle);
    publish_status(uplink, vehicle, is_news);
}

/* The receipt is given only after the measurement has been stored. */
static void hear_measurement(const struct uplink *uplink,
                             const struct mesh_measurement *measurement)
{
    struct fleet_vehicle *vehicle = fleet_state_find(uplink->fleet, measurement->vehicle_id);

    if (!vehicle || vehicle->is_storing_reading) {
        return;
    }
    /* An original-schema vehicle cannot name a mission, so it never measures under manual control.
     */
    bool is_ordered = measurement->mission_id || fleet_vehicle_has_original_schema(vehicle);
    if (is_ordered) {
        order_results_take_measurement(uplink->results, vehicle, measurement);
    } else {
        manual_control_take_measurement(uplink->manual, vehicle, measurement);
    }
}

static void hear_failure(const struct uplink *uplink, const struct mesh_failure *failure)
{
    struct fleet_vehicle *vehicle = fleet_state_find(uplink->fleet, failure->vehicle_id);

    if (vehicle) {
        order_results_take_failure(uplink->results, vehicle, failure);
    }
}

static void hear_result_piece(const struct uplink *uplink, uint32_t vehicle_id,
                              const struct mesh_result_piece *piece)
{
    struct fleet_vehicle *vehicle = fleet_state_find(uplink->fleet, vehicle_id);

    if (vehicle && piece->length > 0) {
        result_batches_take_piece(uplink->batches, vehicle, piece);
    }
}

/* In flight the terrain cannot change, and most statuses leave it out. */
static void fill_in_terrain(const struct fleet_state *fleet, struct mesh_status *status)
{
    const struct fleet_vehicle *vehicle = fleet_state_find(fleet, status->vehicle_id);

    if (vehicle && !status->landed && !status->terrain.hash) {
        status->terrain = vehicle->status.terrain;
    }
}

void uplink_hear(const struct uplink *uplink, struct mesh_message *message)
{
    if (!message->sender_id && !original_schema_complete(uplink->fleet, message)) {
        return;
    }
    if (message->kind == MESH_STATUS) {
        fill_in_terrain(uplink->fleet, &message->status);
        hear_status(uplink, &message->status);
        hear_result_piece(uplink, message->sender_id, &message->status.result_piece);
    } else if (message->kind == MESH_RESULT_PIECE) {
        hear_result_piece(uplink, message->sender_id, &message->result_piece);
    } else if (message->kind == MESH_MEASUREMENT) {
        hear_measurement(uplink, &message->measurement);
    } else if (message->kind == MESH_FAILURE) {
        hear_failure(uplink, &message->failure);
    }
}
