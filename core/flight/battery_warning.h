/* Puts a warning about a vehicle's battery into words for the operator. */
#pragma once

#include "core/mesh/message.h"

/* The cause and the cure, with no capital and no full stop; NULL for BATTERY_WARNING_NONE. */
const char *battery_warning_text(enum battery_warning warning);
