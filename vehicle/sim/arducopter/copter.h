/* A simulated ArduCopter, as a state machine: it takes time and MAVLink, and produces MAVLink.
 * docs/simulator.md lists the real ArduCopter's behaviours that it copies. */
#pragma once

#include "core/mavlink/flight_state.h"
#include "vehicle/autopilot/ardupilot/copter_mode.h"
#include "vehicle/sim/arducopter/config.h"
#include "vehicle/sim/sensors.h"

struct copter;

/* The copter starts ready to arm. */
struct copter *copter_new(const struct copter_config *config, int64_t now_ms);
void copter_free(struct copter *copter);

/* Call copter_advance first, so that the messages act on the aircraft's current state. */
void copter_hear(struct copter *copter, const uint8_t *bytes, size_t length);

/* Simulates up to `now_ms`, and sends any telemetry that is due. Call it again at
 * copter_wake_ms. */
void copter_advance(struct copter *copter, int64_t now_ms);
int64_t copter_wake_ms(const struct copter *copter);

/* The aircraft's true state, whatever its telemetry has said. */
struct flight_state copter_truth(const struct copter *copter);

/* Its height above the place where it was armed, as its barometer has it. */
double copter_believed_height_m(const struct copter *copter);

/* The caller may change the faults at any time. A new copter has none. */
struct sensor_faults *copter_sensor_faults(struct copter *copter);

/* Lands in place, as the failsafe for a critical battery does, and as the failsafe for a lost
 * transmitter can. `text` is what the autopilot says. */
void copter_land_by_failsafe(struct copter *copter, const char *text);

/* Whether its EKF failsafe is landing it. */
bool copter_is_adrift(const struct copter *copter);

/* Whether it has flown into a landscape's ground. It then never arms again. */
bool copter_has_crashed(const struct copter *copter);

bool copter_has_breached_fence(const struct copter *copter);

/* From now on the motors cannot hold the height, so the aircraft sinks at least this fast. */
void copter_weaken_motors(struct copter *copter, double sink_m_s);

/* Without a landscape, sets the height of all the ground that is more than 10 m from the pad. */
void copter_set_field_height(struct copter *copter, double above_pad_m);

/* A crew picks up the landed aircraft, and puts it down on the ground at this place. */
void copter_carry(struct copter *copter, struct geo_offset from_pad);

/* Starts the uptime and the battery's percentage afresh, as a reboot does. */
void copter_restart_counters(struct copter *copter);

/* Takes this fraction of a full pack at once. The current sensor sees it go. */
void copter_drain_battery(struct copter *copter, double fraction);

/* Connects another MAVLink component with this system id, or disconnects it if the id is 0. A real
 * Remote ID module or gimbal takes the aircraft's id, and a ground station usually has 255. */
void copter_connect(struct copter *copter, enum copter_socket socket, uint8_t system_id);

struct copter_card copter_card(const struct copter *copter);

/* A jammed camera takes no picture when it is triggered, as if its card were full. */
void copter_jam_camera(struct copter *copter, bool is_jammed);

/* Makes the pre-arm checks fail for this reason, which must outlive the copter. NULL mends it. */
void copter_fail_prearm(struct copter *copter, const char *reason);

/* What a user does with a ground station, by the name and in the unit that the firmware has. For
 * any other name, the first returns NAN and the second returns false. */
float copter_parameter(const struct copter *copter, const char *name);
bool copter_set_parameter(struct copter *copter, const char *name, float value);
