#include "vehicle/sim/arducopter/copter.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "vehicle/sim/arducopter/camera.h"
#include "vehicle/sim/arducopter/commands.h"
#include "vehicle/sim/arducopter/components.h"
#include "vehicle/sim/arducopter/ekf_check.h"
#include "vehicle/sim/arducopter/failsafes.h"
#include "vehicle/sim/arducopter/fence.h"
#include "vehicle/sim/arducopter/mission.h"
#include "vehicle/sim/arducopter/modes.h"
#include "vehicle/sim/arducopter/navigation.h"
#include "vehicle/sim/arducopter/parameters.h"
#include "vehicle/sim/arducopter/reports.h"

enum {
    STEP_MS = 50,
    HEARTBEAT_PERIOD_MS = 1000,
    SPIN_UP_MS = 3500,
    LANDING_DETECTED_MS = 2000,
    IDLE_DISARM_MS = 10000,
};

enum { WARMED_UP_MS = 10 * 60000 };

/* An aircraft that meets the ground at a greater level speed than this turns over. */
static const double CRASH_ABOVE_M_S = 2;

struct copter *copter_new(const struct copter_config *config, int64_t now_ms)
{
    struct copter *copter = memory_new(1, sizeof *copter);

    copter->config = *config;
    copter->writer.wire = config->wire;
    copter->writer.self = (struct mavlink_address){ config->system_id, MAV_COMP_ID_AUTOPILOT };
    copter->now_ms = copter->rested_ms = now_ms;
    copter->battery = pack_model_new(config->battery, config->endurance_s);
    copter_restart_counters(copter);
    copter->ground = (struct airframe_ground){ config->landscape, plane_at(config->pad),
                                               .origin_altitude_m = config->pad_altitude_m };
    copter->airframe.ground = &copter->ground;
    airframe_set_down(&copter->airframe);
    copter->airframe.wind_m_s =
        (struct vector){ config->wind_m_s.north_m, config->wind_m_s.east_m, 0 };
    sensors_update(&copter->sensors, &copter->airframe, 0);
    copter_parameters_reset(copter);
    if (config->has_camera) {
        copter_camera_fit(copter);
    }
    copter_reports_set_period(copter, MAVLINK_HEARTBEAT, HEARTBEAT_PERIOD_MS);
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
        copter_commands_run(copter, message);
    } else if (message->id == MAVLINK_SET_POSITION_TARGET_LOCAL_NED) {
        copter_commands_set_velocity(copter, &message->as.position_target);
    } else if (message->id == MAVLINK_SET_POSITION_TARGET_GLOBAL_INT) {
        copter_commands_set_position(copter, &message->as.global_target);
    } else if (message->id == MAVLINK_PARAM_SET || message->id == MAVLINK_PARAM_REQUEST_READ) {
        copter_parameters_receive(copter, message);
    } else if (mavlink_mission_type(message) == MAV_MISSION_TYPE_FENCE) {
        if (copter_fence_receive(copter, message)) {
            copter_navigation_replan_return(copter);
        }
    } else if (message->id != MAVLINK_HEARTBEAT) {
        copter_mission_receive(copter, message);
    } else {
        copter_components_note_heartbeat(copter, message->sender);
    }
}

void copter_hear(struct copter *copter, const uint8_t *bytes, size_t length)
{
    mavlink_read(&copter->reader, bytes, length, handle, copter);
}

static void step_on_the_ground(struct copter *copter)
{
    int64_t resting_ms = copter->now_ms - copter->rested_ms;
    bool launching =
        copter->started && (copter->mode == COPTER_AUTO ? copter->leg.command == MAV_CMD_NAV_TAKEOFF
                                                        : copter->guidance.is_taking_off);

    if (!copter->armed) {
        if (pack_model_attend(&copter->battery, resting_ms)) {
            copter_restart_counters(copter);
        }
    } else if (launching) {
        copter->flying = resting_ms >= SPIN_UP_MS;
    } else if (resting_ms >= IDLE_DISARM_MS || copter->mode == COPTER_LAND ||
               copter->mode == COPTER_RTL) {
        copter_modes_set_armed(copter, false);
    }
}

/* A landing adrift in the wind counts as a landing, however fast it is. */
static bool has_flown_into_ground(const struct copter *copter)
{
    return copter->ground.landscape.altitude_m && copter->mode != COPTER_LAND &&
           copter->airframe.impact_m_s > CRASH_ABOVE_M_S;
}

static void crash(struct copter *copter)
{
    copter->has_crashed = true;
    copter->flying = false;
    copter_reports_send_text(copter, MAV_SEVERITY_CRITICAL, "Crash: Disarming");
    copter_modes_set_armed(copter, false);
}

static void step_in_the_air(struct copter *copter)
{
    struct airframe *airframe = &copter->airframe;
    double step_s = STEP_MS / 1000.0;
    double yaw_rad = airframe->yaw_rad;

    airframe_fly(airframe, copter_navigation_wanted_velocity(copter), step_s);
    if (copter->now_ms < copter->guidance.until_ms) {
        airframe->yaw_rad = remainder(yaw_rad + copter->guidance.turn_rad_s * step_s, 2 * M_PI);
    } else if (copter->guidance.has_heading) {
        airframe->yaw_rad = airframe_turned_rad(yaw_rad, copter->guidance.heading_rad, step_s);
    }
    if (has_flown_into_ground(copter)) {
        crash(copter);
    } else if (!airframe->is_grounded) {
        copter->rested_ms = copter->now_ms;
    } else if (copter->now_ms - copter->rested_ms >= LANDING_DETECTED_MS) {
        bool was_landing = copter_state_landed(copter) == MAV_LANDED_STATE_LANDING;
        copter->flying = false;
        copter->started = false;
        copter->rested_ms = copter->now_ms;
        if (was_landing) {
            copter_modes_set_armed(copter, false);
        }
    }
}

/* 1 in a hover. A full climb draws 30% more, and cruising 10% more. */
static double motor_load(const struct copter *copter)
{
    const struct vector *velocity = &copter->airframe.velocity_m_s;
    double speed_squared = velocity->north * velocity->north + velocity->east * velocity->east;

    return copter->flying ? fmax(0.5, 1 + 0.12 * velocity->up + 0.001 * speed_squared) : 0;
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
        sensors_follow_trim(&copter->sensors, copter->parameters[BARO_ALT_OFFSET], STEP_MS);
        pack_model_step(&copter->battery, motor_load(copter), STEP_MS / 1000.0);
        sensors_update(&copter->sensors, &copter->airframe, STEP_MS);
        copter_ekf_check(copter, STEP_MS);
        copter_camera_step(copter, STEP_MS / 1000.0);
    }
    copter->fails_prearm = copter_modes_prearm_failure(copter);
    copter_components_beat(copter);
    copter_failsafes_check(copter);
    copter_mission_check_timeouts(copter);
    copter_reports_send_due(copter);
}

int64_t copter_wake_ms(const struct copter *copter)
{
    return copter->now_ms + STEP_MS;
}

struct flight_state copter_truth(const struct copter *copter)
{
    return copter_state_truth(copter);
}

double copter_believed_height_m(const struct copter *copter)
{
    return copter->sensors.estimate.position_m.up - copter->home_m.up;
}

struct sensor_faults *copter_sensor_faults(struct copter *copter)
{
    return &copter->sensors.faults;
}

void copter_land_by_failsafe(struct copter *copter, const char *text)
{
    copter_reports_send_text(copter, MAV_SEVERITY_WARNING, text);
    copter_modes_land_after_pause(copter);
}

bool copter_is_adrift(const struct copter *copter)
{
    return copter->armed && copter->mode == COPTER_LAND && copter->lands_adrift;
}

bool copter_has_crashed(const struct copter *copter)
{
    return copter->has_crashed;
}

bool copter_has_breached_fence(const struct copter *copter)
{
    return copter->fence_failsafe;
}

void copter_weaken_motors(struct copter *copter, double sink_m_s)
{
    copter->airframe.least_sink_m_s = sink_m_s;
}

void copter_set_field_height(struct copter *copter, double above_pad_m)
{
    copter->ground.field_height_m = above_pad_m;
}

void copter_carry(struct copter *copter, struct geo_offset from_pad)
{
    copter->airframe.position_m = (struct vector){ from_pad.north_m, from_pad.east_m, 0 };
    airframe_set_down(&copter->airframe);
}

void copter_restart_counters(struct copter *copter)
{
    copter->boot_ms = copter->now_ms - (copter->config.is_cold ? 0 : WARMED_UP_MS);
    pack_model_restart_count(&copter->battery);
}

void copter_drain_battery(struct copter *copter, double fraction)
{
    pack_model_draw(&copter->battery, fraction);
}

void copter_connect(struct copter *copter, enum copter_socket socket, uint8_t system_id)
{
    /* The ids and types are MAVLink's. Some gimbals claim to be a generic autopilot, which is 0. */
    static const struct copter_component KINDS[COPTER_COMPONENT_COUNT] = {
        [COPTER_REMOTE_ID] = { { 0, 236 }, 34, MAV_AUTOPILOT_INVALID },
        [COPTER_GIMBAL] = { { 0, 154 }, 26, 0 },
        [COPTER_GROUND_STATION] = { { 0, 190 }, 6, MAV_AUTOPILOT_INVALID },
    };

    copter->components[socket] = KINDS[socket];
    copter->components[socket].address.system = system_id;
}

struct copter_card copter_card(const struct copter *copter)
{
    return copter->camera.card;
}

void copter_jam_camera(struct copter *copter, bool is_jammed)
{
    copter->camera.is_jammed = is_jammed;
}

void copter_fail_prearm(struct copter *copter, const char *reason)
{
    copter->prearm_failure = reason;
}

float copter_parameter(const struct copter *copter, const char *name)
{
    return copter_parameters_get(copter, name);
}

bool copter_set_parameter(struct copter *copter, const char *name, float value)
{
    return copter_parameters_set(copter, name, value);
}
