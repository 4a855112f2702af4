#include "vehicle/status.h"

#include <math.h>

static const double STILL_M_S = 0.5;

void status_init(struct status *status, const struct vehicle_clock *clock,
                 const struct readiness *readiness, const struct orders *orders)
{
    *status = (struct status){ .clock = clock, .readiness = readiness, .orders = orders };
}

void status_set_scripts(struct status *status, uint32_t scripts_hash, bool has_other_scripts)
{
    status->scripts_hash = scripts_hash;
    status->has_other_scripts = has_other_scripts;
}

void status_set_teleop(struct status *status, struct mesh_teleop teleop)
{
    status->teleop = teleop;
}

/* A ground that has not heard the vehicle may have just restarted, and forgotten the hold. */
void status_hear_beacon(struct status *status, const struct mesh_beacon *beacon)
{
    uint32_t id = status->orders->config->id;
    bool is_heard = beacon->heard_vehicles >> id & 1;

    status->is_held = beacon->held_vehicles >> id & 1 || (status->is_held && !is_heard);
}

/* The ground narrows the airspace that it reserves for a still vehicle. So the vehicle is still
 * only if it is at rest, and nothing that it has been told will move it. */
static bool is_still(const struct orders *orders)
{
    const struct autopilot *autopilot = orders->autopilot;
    const struct flight_state *state = &autopilot->state;
    bool is_holding = autopilot->mode == FLIGHT_MODE_HOLD || autopilot->mode == FLIGHT_MODE_GUIDED;
    bool has_finished = orders->order.kind == ORDER_WAIT ? is_holding || !state->armed
                                                         : !protocol_is_running(orders->protocol);

    return orders->control == CONTROL_OURS && !orders->is_interrupted && !orders->is_suspended &&
           has_finished && autopilot_is_ready(autopilot) && !autopilot_doubts_position(autopilot) &&
           hypot(hypot(state->north_m_s, state->east_m_s), state->down_m_s) < STILL_M_S;
}

static enum vehicle_mode reported_mode(const struct orders *orders)
{
    if (orders->control == CONTROL_OURS) {
        return protocol_mode(orders->protocol);
    }
    return orders->control == CONTROL_PILOT ? MODE_MANUAL : MODE_RETURNING;
}

struct mesh_status status_build(const struct status *status)
{
    const struct orders *orders = status->orders;
    const struct flight_state *state = &orders->autopilot->state;
    enum hindrance hindrance = readiness_hindrance(status->readiness);

    struct mesh_status built = {
        .vehicle_id = orders->config->id,
        .boot_id = orders->config->boot_id,
        .order_id = orders->order.order_id,
        .mode = reported_mode(orders),
        .landed = autopilot_is_landed(orders->autopilot),
        .ready = hindrance == HINDRANCE_NONE,
        .hindrance = hindrance,
        .is_overridden = !orders_is_available(orders),
        .still = is_still(orders),
        .position = autopilot_position(orders->autopilot),
        .has_lost_position = autopilot_has_lost_position(orders->autopilot),
        .roll_rad = state->roll_rad,
        .pitch_rad = state->pitch_rad,
        .yaw_rad = state->yaw_rad,
        .north_m_s = state->north_m_s,
        .east_m_s = state->east_m_s,
        .down_m_s = state->down_m_s,
        .battery_pct = gauge_level_pct(&orders->autopilot->gauge),
        .battery_warning = gauge_warning(&orders->autopilot->gauge),
        .scripts_hash = status->scripts_hash,
        .has_other_scripts = status->has_other_scripts,
        .zones_hash = orders->geofence->hash,
        .terrain = received_terrain_in_force(status->readiness->terrain),
        .is_fenced = geofence_is_enforced(orders->geofence),
        .time_ms = vehicle_clock_fleet_ms(status->clock),
        .was_driven = orders->was_manual,
        .is_held = status->is_held,
        .is_aside = orders->is_suspended && state->armed,
        .layer_spacing_m = (uint32_t)orders->config->limits.layer_spacing_m,
        .teleop = status->teleop,
    };

    height_check_describe(status->readiness->heights, &built);
    return built;
}
