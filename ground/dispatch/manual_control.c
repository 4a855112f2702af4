#include "ground/dispatch/manual_control.h"

static bool is_in_session(const struct fleet_vehicle *vehicle)
{
    return vehicle->manual.mission_id && vehicle->manual.mission_id == vehicle->work.mission_id;
}

/* A mission of its own keeps the flight's history, and lets the vehicle's last mission finish. */
static bool begin_session(const struct manual_control *manual, struct fleet_vehicle *vehicle)
{
    struct stream_name session;

    if (!store_add_manual_session(manual->store, vehicle, &session)) {
        return false;
    }
    vehicle->manual.mission_id = session.mission_id;
    fleet_vehicle_set_mission(vehicle, session.mission_id, session.task_id);
    return true;
}

static void follow(const struct manual_control *manual, struct fleet_vehicle *vehicle)
{
    if (vehicle->work.duty != DUTY_MANUAL) {
        journal_vehicle(manual->journal, vehicle, "taken_over", "is taken over by hand.");
        fleet_vehicle_set_duty(vehicle, DUTY_MANUAL);
        replanning_ask_now(manual->replanning);
    }
    airspace_follow_manual(manual->airspace, vehicle);
    if (!vehicle->status.landed && !is_in_session(vehicle) && store_is_ready(manual->store)) {
        begin_session(manual, vehicle);
    }
}

void manual_control_check(const struct manual_control *manual, struct fleet_vehicle *vehicle)
{
    const struct mesh_status *status = &vehicle->status;
    const struct duty_row *duty = fleet_vehicle_duty(vehicle);
    bool is_being_told_to_stop =
        duty->has_order && !duty->flies_mission && !fleet_vehicle_has_acknowledged_order(vehicle);

    if (!vehicle->contact.is_online || status->is_overridden ||
        !(status->was_driven || vehicle->work.duty == DUTY_MANUAL)) {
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
static bool find_session(const struct manual_control *manual, struct fleet_vehicle *vehicle,
                         int64_t time_ms, struct stream_name *session)
{
    if (vehicle->work.duty == DUTY_MANUAL && !is_in_session(vehicle) &&
        !begin_session(manual, vehicle)) {
        return false;
    }
    if (is_in_session(vehicle)) {
        *session =
            (struct stream_name){ vehicle->work.mission_id, .task_id = vehicle->work.task_id };
        return true;
    }
    return store_ensure_manual_session(manual->store, vehicle, time_ms, session);
}

bool manual_control_take_measurement(const struct manual_control *manual,
                                     struct fleet_vehicle *vehicle,
                                     const struct mesh_measurement *measurement)
{
    struct stream_name session;
    bool is_repeat = false;

    if (!store_has_manual_measurement(manual->store, measurement, &is_repeat)) {
        return false;
    }
    if (is_repeat) {
        return true;
    }
    if (!find_session(manual, vehicle, measurement->time_ms, &session)) {
        return false;
    }
    struct mission_reading reading = { *measurement, session.task_id, vehicle->sensor_id };
    reading.measurement.mission_id = session.mission_id;
    if (!store_add_manual_measurement(manual->store, &reading.measurement)) {
        return false;
    }
    publisher_send_reading(manual->publisher, &reading);
    journal_measurement(manual->journal, &reading.measurement, true);
    return true;
}
