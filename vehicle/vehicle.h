/* The on-board program's decisions, as one state machine that does no input or output of its own.
 * Time, radio datagrams, MAVLink, manual input and an instrument's text go in. Datagrams and
 * MAVLink come out through the config. Every `now_ms` is from one monotonic clock. */
#pragma once

#include "core/base/buffer.h"
#include "core/teleop/frames.h"
#include "vehicle/common/config.h"

struct vehicle;

/* Copies the config, and reads the scripts. From then on, only the config's runners touch the disk.
 * The caller releases the vehicle with vehicle_free, which also takes NULL. By then, the runners
 * must have finished or forgotten the vehicle's jobs. */
struct vehicle *vehicle_new(const struct vehicle_config *config, int64_t now_ms);
void vehicle_free(struct vehicle *vehicle);

void vehicle_hear_radio(struct vehicle *vehicle, int64_t now_ms, const uint8_t *datagram,
                        size_t length);
void vehicle_hear_autopilot(struct vehicle *vehicle, int64_t now_ms, const uint8_t *bytes,
                            size_t length);

/* `sensor` is an index into the config's sensors. */
void vehicle_hear_instrument(struct vehicle *vehicle, int64_t now_ms, size_t sensor,
                             const uint8_t *bytes, size_t length);

/* Call while the sensor's link is broken. When it is back, its first line may lack its start. */
void vehicle_lose_instrument(struct vehicle *vehicle, size_t sensor);

/* Manual input expires in real time, even in a simulation. So the caller decides when the input has
 * expired, and then passes a NULL move. */
void vehicle_hear_move(struct vehicle *vehicle, int64_t now_ms, const struct teleop_move *move);

/* A NULL name means that the controller has gone. */
void vehicle_hear_controller(struct vehicle *vehicle, int64_t now_ms, const char *name);

/* Call after any input, after a job has finished, and at the time that vehicle_wake_ms returns. */
void vehicle_step(struct vehicle *vehicle, int64_t now_ms);
int64_t vehicle_wake_ms(const struct vehicle *vehicle, int64_t now_ms);

/* Sets the address at which manual controllers can reach the vehicle, for its status. */
void vehicle_set_teleop(struct vehicle *vehicle, struct mesh_teleop teleop);

/* Has the scripts read again, for later orders and for the status. Call it every second. */
void vehicle_review_scripts(struct vehicle *vehicle);

/* The status without the parts that are only for the radio. */
struct mesh_status vehicle_status(const struct vehicle *vehicle);

/* The fleet's time minus this computer's time, or VEHICLE_NO_OFFSET while that is unknown. */
#define VEHICLE_NO_OFFSET INT64_MIN
int64_t vehicle_fleet_offset_ms(const struct vehicle *vehicle);

/* For a vehicle whose config has `is_preflight_check`. See preflight_check_report. */
bool vehicle_report_check(const struct vehicle *vehicle, struct buffer *report);

/* Bytes have come from the autopilot's port, but never a MAVLink message. */
bool vehicle_hears_only_noise(const struct vehicle *vehicle);
