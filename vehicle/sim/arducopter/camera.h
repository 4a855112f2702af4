/* The simulated ArduCopter's camera and gimbal, which its CAM1_ and MNT1_ parameters set up. */
#pragma once

#include "vehicle/sim/arducopter/state.h"

/* Sets the parameters of a camera on a relay, in a gimbal that steadies itself and can pan. */
void copter_camera_fit(struct copter *copter);

void copter_camera_step(struct copter *copter, double step_s);

/* IMAGE_START_CAPTURE and DO_GIMBAL_MANAGER_PITCHYAW. */
enum mav_result copter_camera_trigger(struct copter *copter,
                                      const struct mavlink_command_long *command);
enum mav_result copter_camera_point(struct copter *copter,
                                    const struct mavlink_command_long *command);

/* Puts the mount in its default mode, in which it follows the pilot's sticks. */
void copter_camera_reset_mount(struct copter *copter);

/* Without the device that a message is about, the autopilot accepts a request for the message and
 * sends nothing. Returns true for any other message. */
bool copter_camera_can_report(const struct copter *copter, enum mavlink_id id);

/* Fills in the message of a camera or a gimbal that has this id. */
void copter_camera_report(const struct copter *copter, struct mavlink_message *message);
