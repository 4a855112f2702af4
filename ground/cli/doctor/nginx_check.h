/* Checks that nginx includes Bandada's snippet, and that nginx's workers can reach the socket and
 * the files that the snippet names. */
#pragma once

#include "core/settings/settings.h"

/* Prints its findings. `configuration` is nginx's main file, or NULL for the default. Call this
 * before giving up root, which may be needed to read that file. */
void nginx_check_run(const struct settings *settings, const char *configuration);
