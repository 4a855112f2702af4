#include "ground/radio/original_schema.h"

#include <math.h>

/* The status does not show whether an order to land or wait has arrived. The order is assumed to
 * have arrived after it has been sent this many times. */
enum { SENDS_TO_BE_SURE = 10 };

static const double LANDED_BELOW_M = 0.5;
static const double STILL_M_S = 1;

static bool seems_to_obey(const struct fleet_vehicle *vehicle, const struct mesh_status *status)
{
    const struct fleet_vehicle_downlink *sent = &vehicle->downlink;
    int send_count = sent->sent_order_id == vehicle->work.order_id ? sent->send_count : 0;

    if (vehicle->work.duty == DUTY_MEASURING) {
        return send_count > 0 && status->mode != MODE_WAITING;
    }
    return send_count >= SENDS_TO_BE_SURE &&
           (fleet_vehicle_duty(vehicle)->is_coming_down || status->mode == MODE_WAITING);
}

static void complete_status(const struct fleet_vehicle *vehicle, int64_t now_ms,
                            struct mesh_status *status)
{
    const struct duty_row *duty = fleet_vehicle_duty(vehicle);
    const struct mesh_status *last = &vehicle->status;
    const struct mesh_position *position = &status->position;
    double moved_m = hypot(geo_distance_m(last->position.point, position->point),
                           position->height_m - last->position.height_m);
    bool is_slow = moved_m <= STILL_M_S * (double)(now_ms - last->time_ms) / 1000;
    bool has_taken_order = duty->has_order && seems_to_obey(vehicle, status);
    bool landed = position->height_m < LANDED_BELOW_M && status->mode == MODE_WAITING;

    *status = (struct mesh_status){
        .vehicle_id = status->vehicle_id,
        .time_ms = now_ms,
        .order_id = has_taken_order ? vehicle->work.order_id : last->order_id,
        .mode = duty->is_coming_down && !landed && !is_slow ? MODE_RETURNING : status->mode,
        .landed = landed,
        .ready = geo_is_fix(position->point),
        .hindrance = geo_is_fix(position->point) ? HINDRANCE_NONE : HINDRANCE_AUTOPILOT,
        .still = is_slow && status->mode == MODE_WAITING,
        .position = { position->point, position->height_m, NAN },
        .roll_rad = NAN,
        .pitch_rad = NAN,
        .yaw_rad = status->yaw_rad,
        .north_m_s = NAN,
        .east_m_s = NAN,
        .down_m_s = NAN,
        .battery_pct = status->battery_pct,
    };
}

/* The measurement counts only if the vehicle is over the point that it was sent to. */
static bool complete_measurement(const struct fleet_vehicle *vehicle, int64_t now_ms,
                                 struct mesh_measurement *measurement)
{
    *measurement = (struct mesh_measurement){
        .vehicle_id = vehicle->id,
        .order_id = vehicle->work.order_id,
        .mission_id = vehicle->work.mission_id,
        .point_id = vehicle->work.point_id,
        .time_ms = now_ms,
        .position = vehicle->status.position,
        .value = measurement->value,
        .magnitude = "irradiance",
        .unit = "W/m2",
        .spread = NAN,
        .tilt_deg = NAN,
    };
    return vehicle->work.duty == DUTY_MEASURING &&
           geo_distance_m(measurement->position.point, vehicle->airspace.clearance.to) <=
               FLEET_MEASURING_RADIUS_M;
}

bool original_schema_complete(const struct fleet_state *fleet, struct mesh_message *message)
{
    bool is_status = message->kind == MESH_STATUS;

    if (!is_status && message->kind != MESH_MEASUREMENT) {
        return false;
    }
    const struct fleet_vehicle *vehicle = fleet_state_find(
        fleet, is_status ? message->status.vehicle_id : message->measurement.vehicle_id);
    /* A message without the key must not speak for a vehicle that has the key. */
    if (!vehicle || !fleet_vehicle_has_original_schema(vehicle)) {
        return false;
    }
    if (is_status) {
        complete_status(vehicle, fleet->now_ms, &message->status);
        return true;
    }
    return complete_measurement(vehicle, fleet->now_ms, &message->measurement);
}
