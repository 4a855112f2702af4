/* What `bandada-vehicle check` finds. The vehicle must have been made with `is_inspected`. */
#pragma once

#include "core/base/buffer.h"
#include "vehicle/vehicle.h"

/* Appends a line for each part, starting "ok" or "FAIL". Returns whether all are well. */
bool preflight_check_report(const struct vehicle *vehicle, struct buffer *report);
