/* Which CURVE keys may drive. Without this, ZeroMQ would admit any. */
#pragma once

#include "core/teleop/keys.h"

/* Before the socket that it guards is bound. */
void *teleop_auth_open(void *context);

/* Admits the ground's key, and those that begin a line of the file. That is read each time, so a
 * key can be added or withdrawn with no restart. */
void teleop_auth_serve(void *teleop_auth, const char *ground_key, const char *path);
