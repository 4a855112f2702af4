/* A way to another device, named by a setting. Nothing here blocks, and a link that breaks is
 * opened again.
 *
 *     udp:[HOST:]PORT          listen, and answer whoever last spoke
 *     relay:HOST:PORT          UDP to that address and back
 *     broadcast:ADDRESS:PORT   UDP to and from everyone on a network
 *     tcp:HOST:PORT
 *     serial:DEVICE[:BAUD]
 */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "core/base/net.h"

enum channel_kind {
    CHANNEL_NONE,
    CHANNEL_UDP,
    CHANNEL_RELAY,
    CHANNEL_BROADCAST,
    CHANNEL_TCP,
    CHANNEL_SERIAL
};

struct channel {
    enum channel_kind kind;
    int fd; /* -1 while it is closed */
    struct sockaddr_in address;
    struct sockaddr_in last_speaker;
    char device[PATH_MAX];
    int64_t baud;
    int64_t reopen_ms;
    struct error problem; /* why it is closed */
};

/* For an option's row. */
bool channel_check_name(const char *name, struct error *err);

/* A NULL name gives a channel that stays silent. A device or a TCP peer that is not there yet is no
 * failure. */
bool channel_open(struct channel *channel, const char *name, struct error *err);
void channel_close(struct channel *channel);

/* Call now and then. */
void channel_tend(struct channel *channel);

/* A datagram, or what has come of a stream; negative when there is no more for now. */
ssize_t channel_read(struct channel *channel, uint8_t *bytes, size_t size);

/* `context` is the channel. What cannot go at once is lost, as on air. */
void channel_write(void *context, const uint8_t *bytes, size_t length);

bool channel_is_stream(const struct channel *channel);
