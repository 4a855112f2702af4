/* Checks that an external MQTT broker accepts the server's login, and queues enough messages. A
 * broker does not report its queue limit, so the check subscribes, disconnects, publishes many
 * messages, and counts how many arrive when it reconnects. */
#pragma once

#include "core/settings/settings.h"

/* Prints its findings. The working directory must be the data folder. */
void broker_check_run(const struct settings *settings);
