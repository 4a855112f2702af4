/* Commands and uploads, repeated until the autopilot accepts them or time runs out. Each takes the
 * place of any that is pending; autopilot->request.state says how it ended. */
#pragma once

#include "vehicle/autopilot/link.h"

void request_mode(struct autopilot *autopilot, enum copter_mode mode);

/* Unless it is in that mode, or something else is being asked. */
void request_mode_if_idle(struct autopilot *autopilot, enum copter_mode mode);

void request_arming(struct autopilot *autopilot);
void request_take_off(struct autopilot *autopilot, float height_m); /* in GUIDED */
void request_mission_start(struct autopilot *autopilot);
void request_current_item(struct autopilot *autopilot, uint16_t index);

/* The first of `items` becomes item 1: the autopilot keeps item 0 for home. It is done once it
 * has been read back. */
void request_upload(struct autopilot *autopilot, const struct mission_item *items, size_t count);

void request_cancel(struct autopilot *autopilot);

/* A ground station on the same link gets answers too. An autopilot that names nobody means all. */
bool request_is_for_us(const struct autopilot *autopilot, uint8_t system, uint8_t component);

/* For autopilot.c. */
struct mavlink_message command_message(const struct autopilot *autopilot, enum mav_command command,
                                       float param1, float param2);
void request_hear(struct autopilot *autopilot, const struct mavlink_message *message);
void request_tend(struct autopilot *autopilot);
