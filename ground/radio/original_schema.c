#include "ground/radio/original_schema.h"

#include "ground/fleet/fleet_vehicle.h"

/* Its status does not show whether an order to land has come. */
enum { SENDINGS_TO_BE_SURE = 10 };

static const double LANDED_BELOW_M = 0.5;
static const double STILL_M_S = 1;

static bool seems_to_obey(const struct member *member, const struct mesh_status *status)
{
    if (member->record.duty == DUTY_MEASURE) {
        return member->order_sendings > 0 && status->mode != MODE_WAITING;
    }
    return member->order_sendings >= SENDINGS_TO_BE_SURE &&
           (member_is_coming_down(member) || status->mode == MODE_WAITING);
}

static void complete_status(const struct ground *ground, const struct member *member,
                            struct mesh_status *status)
{
    const struct mesh_status *last = &member->status;
    const struct mesh_position *position = &status->position;
    double moved_m = hypot(geo_distance_m(last->position.point, position->point),
                           position->height_m - last->position.height_m);
    bool is_slow = moved_m <= STILL_M_S * (double)(ground->now_ms - last->time_ms) / 1000;
    bool has_taken_order = member_has_order(member) && seems_to_obey(member, status);
    bool landed = position->height_m < LANDED_BELOW_M && status->mode == MODE_WAITING;

    *status = (struct mesh_status){
        .vehicle_id = status->vehicle_id,
        .time_ms = ground->now_ms,
        .order_id = has_taken_order ? member->record.order_id : last->order_id,
        .mode =
            member_is_coming_down(member) && !landed && !is_slow ? MODE_RETURNING : status->mode,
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

static bool complete_measurement(const struct ground *ground, const struct member *member,
                                 struct mesh_measurement *taken)
{
    const struct vehicle_record *record = &member->record;

    *taken = (struct mesh_measurement){
        .vehicle_id = record->id,
        .order_id = record->order_id,
        .mission_id = record->mission_id,
        .point_id = record->point_id,
        .time_ms = ground->now_ms,
        .position = member->status.position,
        .value = taken->value,
        .magnitude = "irradiance",
        .unit = "W/m2",
        .spread = NAN,
        .tilt_deg = NAN,
    };
    return record->duty == DUTY_MEASURE &&
           geo_distance_m(taken->position.point, record->clearance.to) <= FLEET_MEASURING_RADIUS_M;
}

bool plain_complete(struct ground *ground, struct mesh_message *message)
{
    bool is_status = message->kind == MESH_STATUS;

    if (!is_status && message->kind != MESH_MEASUREMENT) {
        return false;
    }
    const struct member *member = member_find(ground, is_status ? message->status.vehicle_id
                                                                : message->measurement.vehicle_id);
    /* Nobody speaks without the key for a vehicle that has it. */
    if (!member || member->record.boot_id) {
        return false;
    }
    if (is_status) {
        complete_status(ground, member, &message->status);
        return true;
    }
    return complete_measurement(ground, member, &message->measurement);
}
