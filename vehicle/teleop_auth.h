/* Decides which controllers' CURVE keys may connect. Without this, ZeroMQ would admit any key. */
#pragma once

#include "core/teleop/keys.h"

/* Call before binding the socket that it guards. Returns a ZeroMQ socket for the caller to close.
 */
void *teleop_auth_open(void *context);

/* Admits the ground's key, and any key that begins a line of the file. The file is read each time,
 * so a key can be added or withdrawn without a restart. */
void teleop_auth_serve(void *teleop_auth, const char *ground_key, const char *path);
