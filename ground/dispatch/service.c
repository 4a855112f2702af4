#include "ground/dispatch/service.h"

#include "ground/checks/battery.h"

static void set_state(struct fleet_vehicle *vehicle, enum service_state state)
{
    vehicle->service.state = state;
    fleet_vehicle_save_now(vehicle);
}

void service_withdraw(struct fleet_vehicle *vehicle)
{
    if (vehicle->service.state == SERVICE_RELEASED) {
        set_state(vehicle, SERVICE_UNRELEASED);
    }
}

void service_hold(struct fleet_vehicle *vehicle)
{
    set_state(vehicle, SERVICE_HELD);
}

void service_release(struct fleet_vehicle *vehicle)
{
    vehicle->service.has_had_release = true;
    set_state(vehicle, SERVICE_RELEASED);
}

static void note_handling(struct journal *journal, struct fleet_vehicle *vehicle, const char *sign)
{
    if (vehicle->service.state == SERVICE_RELEASED) {
        journal_vehicle(journal, vehicle, "out_of_service",
                        "%s, and is out of service until it is released.", sign);
    }
    service_withdraw(vehicle);
    if (fleet_vehicle_duty(vehicle)->flies_mission) {
        fleet_vehicle_set_duty(vehicle, DUTY_RECALLED);
    }
}

/* A vehicle repeats what the beacons told it. Until an operator releases the vehicle, that can only
 * be news from an earlier run of the ground, whose disk has lost it. */
static void restore_lost_hold(struct journal *journal, struct fleet_vehicle *vehicle,
                              const struct mesh_status *status)
{
    if (!status->is_held || vehicle->service.state == SERVICE_HELD ||
        vehicle->service.has_had_release) {
        return;
    }
    journal_vehicle(journal, vehicle, "held",
                    "was stopped by an operator before the ground restarted, and stays held.");
    service_hold(vehicle);
    if (fleet_vehicle_duty(vehicle)->stays_airborne || vehicle->work.duty == DUTY_RETURNING) {
        fleet_vehicle_set_duty(vehicle, DUTY_RECALLED);
    }
}

void service_hear(struct journal *journal, struct fleet_vehicle *vehicle,
                  const struct mesh_status *status)
{
    restore_lost_hold(journal, vehicle, status);
    /* Until it has heard its autopilot, a vehicle cannot say whether it restarted in the air. */
    if (!status->ready && !status->landed) {
        return;
    }
    if (battery_detect_new_pack(vehicle, status)) {
        note_handling(journal, vehicle, "has a new battery");
    }
    if (status->boot_id == vehicle->service.boot_id) {
        return;
    }
    if (status->landed) {
        note_handling(journal, vehicle, "has been switched on");
    } else {
        journal_vehicle(journal, vehicle, "restarted",
                        "restarted its program in the air, and carries on.");
    }
    vehicle->service.boot_id = status->boot_id;
    fleet_vehicle_mark_unsaved(vehicle);
}

void service_auto_release(const struct ground_config *config, struct fleet_vehicle *vehicle)
{
    if (config->releases_by_itself && vehicle->service.state == SERVICE_UNRELEASED &&
        vehicle->work.duty == DUTY_PARKED && vehicle->contact.is_online && vehicle->status.landed &&
        !vehicle->status.is_overridden && !battery_awaits_early_change(vehicle)) {
        set_state(vehicle, SERVICE_RELEASED);
    }
}
