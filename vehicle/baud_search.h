/* Finds the baud rate at which a serial port carries MAVLink, for `bandada-vehicle check`. */
#pragma once

#include "core/link/channel.h"

/* Listens at each usual rate for just over a second, and sends nothing. Returns the rate, or 0. The
 * channel is left at the last rate that was tried. */
int64_t baud_search(struct channel *channel);
