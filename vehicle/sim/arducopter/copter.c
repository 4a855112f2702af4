#include <math.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "vehicle/sim/arducopter/state.h"

enum {
    STEP_MS = 50,
    HEARTBEAT_PERIOD_MS = 1000,
    SPIN_UP_MS = 3500,
    LANDING_DETECTED_MS = 2000,
    IDLE_DISARM_MS = 10000,
    PACK_SWAP_MS = 30000,
};

struct copter *copter_new(const struct copter_config *config, int64_t now_ms)
{
    struct copter *copter = memory_new(1, sizeof *copter);

    copter->config = *config;
    copter->writer.wire = config->wire;
    copter->writer.self = (struct mavlink_address){ config->system_id, MAV_COMP_ID_AUTOPILOT };
    copter->boot_ms = copter->now_ms = copter->rested_ms = now_ms;
    copter->airframe.charge = 1;
    copter->airframe.wind_m_s =
        (struct vector){ config->wind_m_s.north_m, config->wind_m_s.east_m, 0 };
    copter_reset_parameters(copter);
    copter_report_every(copter, MAVLINK_HEARTBEAT, HEARTBEAT_PERIOD_MS);
    return copter;
}

void copter_free(struct copter *copter)
{
    if (copter) {
        router_free(copter->fence.router);
        free(copter);
    }
}

static void handle(void *context, const struct mavlink_message *message)
{
    struct copter *copter = context;

    if (message->id == MAVLINK_COMMAND_LONG) {
        copter_obey(copter, message);
    } else if (message->id == MAVLINK_SET_POSITION_TARGET_LOCAL_NED) {
        copter_take_velocity(copter, &message->as.position_target);
    } else if (message->id == MAVLINK_SET_POSITION_TARGET_GLOBAL_INT) {
        copter_take_position(copter, &message->as.global_target);
    } else if (message->id == MAVLINK_PARAM_SET || message->id == MAVLINK_PARAM_REQUEST_READ) {
        copter_parameters_hear(copter, message);
    } else if (mavlink_mission_type(message) == MAV_MISSION_TYPE_FENCE) {
        copter_fence_hear(copter, message);
    } else if (message->id != MAVLINK_HEARTBEAT) {
        copter_mission_hear(copter, message);
    } else if ((float)message->sender.system == copter->parameters[SYSID_MYGCS]) {
        copter->station_heard_ms = copter->now_ms;
    }
}

void copter_hear(struct copter *copter, const uint8_t *bytes, size_t length)
{
    mavlink_read(&copter->reader, bytes, length, handle, copter);
}

void copter_set_armed(struct copter *copter, bool armed)
{
    copter->armed = armed;
    copter->started = false;
    copter->rested_ms = copter->now_ms;
    if (armed) {
        copter->home_m = copter->airframe.position_m;
    } else {
        /* The mode stays as it was, and the mission goes back to its start. */
        copter->current_item = 1;
        copter->leg = (struct leg){ 0 };
    }
    copter_say(copter, MAV_SEVERITY_INFO, armed ? "Arming motors" : "Disarming motors");
}

static void step_on_the_ground(struct copter *copter)
{
    int64_t resting_ms = copter->now_ms - copter->rested_ms;
    bool launching =
        copter->started && (copter->mode == COPTER_AUTO ? copter->leg.command == MAV_CMD_NAV_TAKEOFF
                                                        : copter->guidance.takeoff_to_m > 0);

    if (!copter->armed) {
        copter->airframe.charge = resting_ms >= PACK_SWAP_MS ? 1 : copter->airframe.charge;
    } else if (launching) {
        copter->flying = resting_ms >= SPIN_UP_MS;
    } else if (resting_ms >= IDLE_DISARM_MS || copter->mode == COPTER_LAND ||
               copter->mode == COPTER_RTL) {
        copter_set_armed(copter, false);
    }
}

static void step_in_the_air(struct copter *copter)
{
    struct airframe *airframe = &copter->airframe;
    double step_s = STEP_MS / 1000.0;
    double yaw_rad = airframe->yaw_rad;

    airframe_fly(airframe, copter_wanted_velocity(copter), step_s);
    if (copter->now_ms < copter->guidance.until_ms) {
        airframe->yaw_rad = remainder(yaw_rad + copter->guidance.turn_rad_s * step_s, 2 * M_PI);
    }
    /* Like the real one's simulator, it flies on at 0%. */
    airframe->charge = fmax(0, airframe->charge - step_s / copter->config.endurance_s);
    if (!airframe_is_grounded(airframe)) {
        copter->rested_ms = copter->now_ms;
    } else if (copter->now_ms - copter->rested_ms >= LANDING_DETECTED_MS) {
        bool meant_to = copter_landed_state(copter) == MAV_LANDED_STATE_LANDING;
        copter->flying = false;
        copter->started = false;
        copter->rested_ms = copter->now_ms;
        if (meant_to) {
            copter_set_armed(copter, false);
        }
    }
}

void copter_advance(struct copter *copter, int64_t now_ms)
{
    while (copter_wake_ms(copter) <= now_ms) {
        copter->now_ms += STEP_MS;
        if (copter->flying) {
            step_in_the_air(copter);
        } else {
            step_on_the_ground(copter);
        }
    }
    copter_check_failsafes(copter);
    copter_mission_tend(copter);
    copter_report_due(copter);
}

int64_t copter_wake_ms(const struct copter *copter)
{
    return copter->now_ms + STEP_MS;
}

struct flight_state copter_truth(const struct copter *copter)
{
    const struct airframe *airframe = &copter->airframe;
    struct geo_offset from_pad = { airframe->position_m.north, airframe->position_m.east };

    return (struct flight_state){
        .mode = copter->mode,
        .armed = copter->armed,
        .landed_state = copter_landed_state(copter),
        .place = geo_moved(copter->config.pad, from_pad),
        .altitude_m = copter->config.pad_altitude_m + airframe->position_m.up,
        .height_m = airframe->position_m.up - copter->home_m.up,
        .north_m_s = airframe->velocity_m_s.north,
        .east_m_s = airframe->velocity_m_s.east,
        .down_m_s = -airframe->velocity_m_s.up,
        .roll_rad = airframe->roll_rad,
        .pitch_rad = airframe->pitch_rad,
        .yaw_rad = airframe->yaw_rad,
        .battery_pct = 100 * airframe->charge,
    };
}
