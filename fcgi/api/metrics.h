/* Counts requests for /metrics. */
#pragma once

#include "core/base/error.h"

/* Counts a request. `refusal` is NULL for a success. */
void metrics_count(const struct error *refusal);
