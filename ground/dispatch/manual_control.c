#include "ground/dispatch/manual_control.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "sql/missions/vehicles.h"

struct session_write {
    struct store_work work;
    struct fleet_vehicle *vehicle; /* Only for the loop. */
    uint32_t vehicle_id;
    int64_t sensor_id;
    int64_t time_ms;
    struct stream_name session;
};

struct measurement_write {
    struct reading_write base;
    const struct manual_control *manual;
    int64_t sensor_id;
    bool is_under_manual_control;
    struct stream_name present_session; /* Its ids are 0 if the vehicle is in no session. */
    bool has_begun_session;
};

static bool is_in_session(const struct fleet_vehicle *vehicle)
{
    return vehicle->manual.mission_id && vehicle->manual.mission_id == vehicle->work.mission_id;
}

/* A mission of its own keeps the flight's history, and lets the vehicle's last mission finish. */
static bool add_session(struct db *db, uint32_t vehicle_id, int64_t sensor_id, int64_t time_ms,
                        struct stream_name *session, struct error *err)
{
    char *name = text_format("Vehicle %" PRIu32 ", by hand", vehicle_id);
    const struct mission_label label = { .name = name, .is_manual = true };

    *session = (struct stream_name){ 0 };

    bool ok = missions_register(db, &label, time_ms, &session->mission_id, err) &&
              vehicles_ensure_task(db, vehicle_id, sensor_id, session->mission_id,
                                   &session->task_id, err);
    free(name);
    return ok;
}

/* The vehicle may have gone on to other work while its session was being stored. */
static void enter_session(struct fleet_vehicle *vehicle, int64_t mission_id, int64_t task_id)
{
    if (vehicle->work.duty == DUTY_MANUAL) {
        vehicle->manual.mission_id = mission_id;
        fleet_vehicle_set_mission(vehicle, mission_id, task_id);
    }
}

static bool store_session(struct store_work *work, struct db *db, struct error *err)
{
    struct session_write *write = (struct session_write *)work;

    return add_session(db, write->vehicle_id, write->sensor_id, write->time_ms, &write->session,
                       err);
}

static void act_on_session(struct store_work *work, const struct error *failure)
{
    const struct session_write *write = (struct session_write *)work;

    if (!failure) {
        enter_session(write->vehicle, write->session.mission_id, write->session.task_id);
    }
}

static void begin_session(const struct manual_control *manual, struct fleet_vehicle *vehicle)
{
    struct session_write *write = memory_new(1, sizeof *write);

    *write = (struct session_write){
        .work = { .run = store_session,
                  .finish = act_on_session,
                  .is_pending = &vehicle->manual.is_adding_session },
        .vehicle = vehicle,
        .vehicle_id = vehicle->id,
        .sensor_id = vehicle->sensor_id,
        .time_ms = manual->fleet->now_ms,
    };
    store_write(manual->store, &write->work);
}

static void follow(const struct manual_control *manual, struct fleet_vehicle *vehicle)
{
    if (vehicle->work.duty != DUTY_MANUAL) {
        journal_vehicle(manual->journal, vehicle, "taken_over", "is taken over by hand.");
        fleet_vehicle_set_duty(vehicle, DUTY_MANUAL);
        active_missions_replan(manual->missions, vehicle);
    }
    airspace_follow_manual(manual->airspace, vehicle);
    if (!vehicle->status.landed && !is_in_session(vehicle) && !vehicle->manual.is_adding_session &&
        !vehicle->is_storing_reading) {
        begin_session(manual, vehicle);
    }
}

/* Only manual control takes off without an order. If both the ground and the vehicle's program have
 * restarted since, neither may remember it. */
static bool is_left_hovering(const struct fleet_vehicle *vehicle)
{
    return vehicle->work.duty == DUTY_PARKED && !vehicle->status.landed && vehicle->status.still &&
           !fleet_vehicle_has_original_schema(vehicle);
}

void manual_control_check(const struct manual_control *manual, struct fleet_vehicle *vehicle)
{
    const struct mesh_status *status = &vehicle->status;
    const struct duty_row *duty = fleet_vehicle_duty(vehicle);
    bool is_being_told_to_stop =
        duty->has_order && !duty->flies_mission && !fleet_vehicle_has_acknowledged_order(vehicle);

    if (!vehicle->contact.is_online || status->is_overridden ||
        !(status->was_driven || vehicle->work.duty == DUTY_MANUAL || is_left_hovering(vehicle))) {
        return;
    }
    if (status->mode == MODE_MANUAL &&
        availability_allows_manual_control(manual->availability, vehicle)) {
        follow(manual, vehicle);
    } else if (!is_being_told_to_stop) {
        airspace_follow_manual(manual->airspace, vehicle);
        journal_vehicle(manual->journal, vehicle, "handed_back",
                        "has left manual control, and takes orders again.");
        fleet_vehicle_set_duty(vehicle, duty->is_coming_down ? DUTY_RECALLED : DUTY_HOLDING);
    }
}

/* A measurement can arrive long after its session, and the ground may never have heard of the
 * session. */
static bool find_session(struct measurement_write *write, struct db *db,
                         struct stream_name *session, struct error *err)
{
    const struct reading_write *reading = &write->base;
    uint32_t vehicle_id = reading->measurement.vehicle_id;
    bool is_found = write->present_session.mission_id;

    *session = write->present_session;
    if (!is_found && !write->is_under_manual_control &&
        !(vehicles_find_stream(db, vehicle_id, reading->measurement.time_ms, session, err) &&
          missions_is_manual(db, session->mission_id, &is_found, err))) {
        return false;
    }
    write->has_begun_session = !is_found && write->is_under_manual_control;
    return is_found ||
           add_session(db, vehicle_id, write->sensor_id, write->base.heard_ms, session, err);
}

static bool store_measurement(struct store_work *work, struct db *db, struct error *err)
{
    struct measurement_write *write = (struct measurement_write *)work;
    struct reading_write *reading = &write->base;
    struct stream_name session;
    bool is_repeat = false;

    if (!missions_has_manual_measurement(db, &reading->measurement, &is_repeat, err)) {
        return false;
    }
    if (is_repeat) {
        return true;
    }
    if (!find_session(write, db, &session, err)) {
        return false;
    }
    reading->task_id = session.task_id;
    reading->measurement.mission_id = session.mission_id;
    return missions_add_manual_measurement(db, &reading->measurement, err) &&
           reading_write_add_event(&write->base, true, db, err);
}

static void act_on_measurement(struct store_work *work, const struct error *failure)
{
    const struct measurement_write *write = (struct measurement_write *)work;
    const struct reading_write *reading = &write->base;

    if (failure) {
        return;
    }
    if (write->has_begun_session) {
        enter_session(write->base.vehicle, reading->measurement.mission_id, reading->task_id);
    }
    reading_write_acknowledge(&write->base, true, write->manual->receipts, write->manual->delivery);
}

void manual_control_take_measurement(const struct manual_control *manual,
                                     struct fleet_vehicle *vehicle,
                                     const struct mesh_measurement *measurement)
{
    const struct store_work work = { .run = store_measurement, .finish = act_on_measurement };

    if (vehicle->manual.is_adding_session) {
        return; /* The vehicle will send it again, and then its session will be known. */
    }
    struct measurement_write *write = memory_new(1, sizeof *write);
    *write = (struct measurement_write){
        .base = reading_write_of(work, vehicle, measurement, manual->fleet->now_ms),
        .manual = manual,
        .sensor_id = vehicle->sensor_id,
        .is_under_manual_control = vehicle->work.duty == DUTY_MANUAL,
    };
    if (is_in_session(vehicle)) {
        write->present_session = (struct stream_name){ .mission_id = vehicle->work.mission_id,
                                                       .task_id = vehicle->work.task_id };
    }
    store_write(manual->store, &write->base.work);
}
