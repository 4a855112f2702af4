/* The autopilot's relays and servos, which manual.lua may set. This module remembers what was set,
 * so that it can be undone when manual control ends. */
#pragma once

#include "vehicle/autopilot/autopilot.h"

enum { OUTPUTS_RELAY_COUNT = 6, OUTPUTS_SERVO_COUNT = 32 };

struct manual_outputs {
    const struct vehicle_config *config;
    struct autopilot *autopilot;

    bool is_relay_on[OUTPUTS_RELAY_COUNT];   /* relays are numbered from 0 */
    int resting_us[OUTPUTS_SERVO_COUNT + 1]; /* servos are numbered from 1 */
};

void outputs_init(struct manual_outputs *outputs, const struct vehicle_config *config,
                  struct autopilot *autopilot);

void outputs_set_relay(struct manual_outputs *outputs, int number, bool is_on);

/* `resting_us` is the pulse that outputs_reset will set, or 0 to leave the servo where it is. */
void outputs_set_servo(struct manual_outputs *outputs, int number, int pulse_us, int resting_us);

/* Switches the relays off, and returns the servos to rest. */
void outputs_reset(struct manual_outputs *outputs);
