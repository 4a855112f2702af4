/* The limits of a script that runs on the server: a policy or a model. */
#pragma once

#include "core/script/host.h"

#define SERVER_SCRIPT_LIMITS                                                                       \
    ((struct script_limits){                                                                       \
        .instructions = 200000000, .memory_bytes = 64 << 20, .processor_ms = 5000 })
