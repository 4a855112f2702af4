/* A link to another device over UDP, TCP or a serial port. A broken link is reopened. Looking up a
 * host, and opening or closing a device, can take long, so a thread does that and the caller never
 * waits. A setting names the link in one of these forms:
 *
 *     udp:[HOST:]PORT          listen, and reply to the latest sender
 *     relay:HOST:PORT          UDP to that address and back
 *     broadcast:ADDRESS:PORT   UDP to and from everyone on a network
 *     tcp:HOST:PORT
 *     serial:DEVICE[:BAUD]
 */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "core/base/job_thread.h"
#include "core/ipc/net.h"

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
    struct sockaddr_in last_speaker;
    char target[PATH_MAX]; /* a device, or [HOST:]PORT */
    int64_t baud;
    struct job_thread *thread;
    bool is_opening;
    int64_t reopen_ms;
    struct error problem; /* why the channel is closed */
};

/* Checks a channel's name without opening it, for use as an option's `check`. */
bool channel_check_name(const char *name, struct error *err);

/* Goes only by the start of the name. Returns CHANNEL_NONE if it is no link. */
enum channel_kind channel_kind_of(const char *name);

/* Fills in a closed channel's kind, target and baud rate. */
bool channel_parse(struct channel *channel, const char *name, struct error *err);

/* A NULL name gives a channel that does nothing. This waits a moment for the first attempt. A
 * serial device, TCP peer or resolver that is not there yet is not a failure. The channel must not
 * move, and lasts until the program ends. */
bool channel_open(struct channel *channel, const char *name, struct error *err);

/* The same, but does not wait for the first attempt. The name must not be NULL. */
bool channel_start(struct channel *channel, const char *name, struct error *err);

/* Closes an open channel, and discards what it has not sent. channel_maintain reopens it. */
void channel_break(struct channel *channel, const struct error *problem);

/* Reopens the channel if it is broken. Call it regularly. */
void channel_maintain(struct channel *channel);

/* Reads one datagram, or the bytes that have arrived on a stream. Returns a negative number if
 * nothing is waiting. */
ssize_t channel_read(struct channel *channel, uint8_t *bytes, size_t size);

/* `context` is the channel. Bytes that cannot be sent at once are dropped, as they would be on a
 * radio. */
void channel_write(void *context, const uint8_t *bytes, size_t length);

/* For an open stream. Returns false if the bytes were dropped, because the stream is full or a
 * serial port still holds a quarter of a second of earlier bytes. */
bool channel_write_promptly(const struct channel *channel, const uint8_t *bytes, size_t length);

/* Changes the speed of an open serial port, and drops the bytes that are waiting. */
bool channel_set_baud(struct channel *channel, int64_t baud);

bool channel_is_stream(const struct channel *channel);
