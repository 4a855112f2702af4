#include "ground/fleet/contact.h"

#include <math.h>

/* A longer gap between two rounds of decisions means that this program stood still. */
enum { STALL_MS = 2000 };

/* How much one radio cycle counts in the running average of the link's quality. */
static const double CYCLE_WEIGHT = 0.02;

/* A slot in which a result took the place of the status counts as missed, but that is rare. */
static double rate_link(const struct fleet_state *fleet, const struct fleet_vehicle *vehicle,
                        int64_t status_ms)
{
    double cycles = round((double)(status_ms - vehicle->status.time_ms) /
                          (double)tdma_cycle_ms(&fleet->config->mesh.schedule));

    if (!vehicle->status.vehicle_id) {
        return 1;
    }
    return vehicle->contact.link_quality * pow(1 - CYCLE_WEIGHT, fmax(cycles, 1)) + CYCLE_WEIGHT;
}

void contact_take_status(const struct fleet_state *fleet, struct fleet_vehicle *vehicle,
                         const struct mesh_status *status)
{
    struct fleet_vehicle_contact *contact = &vehicle->contact;

    if (status->mode != MODE_MEASURING || vehicle->status.mode != MODE_MEASURING) {
        contact->measuring_since_ms = fleet->now_ms;
    }
    if (status->teleop.port) {
        contact->teleop = status->teleop;
    }
    if (!hindrance_hides_position(status->hindrance)) {
        contact->located_ms = fleet->now_ms;
    }
    contact->link_quality = rate_link(fleet, vehicle, status->time_ms);
    contact->is_online = true;
    contact->heard_ms = fleet->now_ms;
    vehicle->status = *status;
}

static bool is_obeying(const struct fleet_vehicle *vehicle)
{
    enum duty duty = vehicle->work.duty;

    /* A holding vehicle that avoids traffic by itself may have to move out of the way. */
    if ((duty == DUTY_HOLDING && !vehicle->status.traffic.is_present) ||
        duty == DUTY_WAITING_TO_LAND) {
        return fleet_vehicle_is_still(vehicle) || vehicle->status.is_aside;
    }
    return vehicle->status.ready &&
           (!duty_row(duty)->has_order || fleet_vehicle_has_acknowledged_order(vehicle));
}

void contact_note_obedience(const struct fleet_state *fleet, struct fleet_vehicle *vehicle)
{
    if (is_obeying(vehicle)) {
        vehicle->contact.obedient_ms = fleet->now_ms;
    }
}

bool contact_is_silent(const struct fleet_state *fleet, const struct fleet_vehicle *vehicle)
{
    return fleet->now_ms - vehicle->contact.heard_ms >= CONTACT_SILENT_MS;
}

bool contact_drop_if_silent(const struct fleet_state *fleet, struct fleet_vehicle *vehicle)
{
    if (!vehicle->contact.is_online || !contact_is_silent(fleet, vehicle)) {
        return false;
    }
    vehicle->contact.is_online = false;
    return true;
}

void contact_discount_stall(const struct fleet_state *fleet, int64_t previous_round_ms)
{
    int64_t stalled_ms = fleet->now_ms - previous_round_ms - STALL_MS;

    FOR_EACH_VEHICLE (vehicle, fleet) {
        struct fleet_vehicle_contact *contact = &vehicle->contact;
        if (stalled_ms > 0 && contact->heard_ms <= previous_round_ms) {
            contact->heard_ms += stalled_ms;
            contact->located_ms += stalled_ms;
            contact->obedient_ms += stalled_ms;
        }
    }
}
