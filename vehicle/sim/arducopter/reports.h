/* The telemetry that the simulated ArduCopter sends. Only the heartbeat is sent without a request.
 */
#pragma once

#include "vehicle/sim/arducopter/state.h"

/* These return false for a message that the simulator cannot send. */
bool copter_reports_send(struct copter *copter, uint32_t message_id);
bool copter_reports_set_period(struct copter *copter, uint32_t message_id, int64_t period_ms);

void copter_reports_send_due(struct copter *copter);

/* Sends a STATUSTEXT. */
void copter_reports_send_text(struct copter *copter, uint8_t severity, const char *text);
