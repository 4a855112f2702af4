#include "vehicle/manual/outputs.h"

void outputs_init(struct manual_outputs *outputs, const struct vehicle_config *config,
                  struct autopilot *autopilot)
{
    *outputs = (struct manual_outputs){ .config = config, .autopilot = autopilot };
}

static void set_output(struct manual_outputs *outputs, enum mav_command command, int number,
                       int value)
{
    observer_note(&outputs->config->observer, "decision", "set %s %d to %d",
                  command == MAV_CMD_DO_SET_RELAY ? "relay" : "servo", number, value);
    autopilot_send_command(outputs->autopilot, command, (float)number, (float)value);
}

void outputs_set_relay(struct manual_outputs *outputs, int number, bool is_on)
{
    outputs->is_relay_on[number] = is_on;
    set_output(outputs, MAV_CMD_DO_SET_RELAY, number, is_on);
}

void outputs_set_servo(struct manual_outputs *outputs, int number, int pulse_us, int resting_us)
{
    outputs->resting_us[number] = resting_us == pulse_us ? 0 : resting_us;
    set_output(outputs, MAV_CMD_DO_SET_SERVO, number, pulse_us);
}

void outputs_reset(struct manual_outputs *outputs)
{
    for (int number = 0; number < OUTPUTS_RELAY_COUNT; number++) {
        if (outputs->is_relay_on[number]) {
            outputs_set_relay(outputs, number, false);
        }
    }
    for (int number = 1; number <= OUTPUTS_SERVO_COUNT; number++) {
        if (outputs->resting_us[number]) {
            outputs_set_servo(outputs, number, outputs->resting_us[number], 0);
        }
    }
}
