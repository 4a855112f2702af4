#include "core/link/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"

enum { REOPEN_MS = 500, DEFAULT_BAUD = 57600 };

static const char *const PREFIXES[] = {
    [CHANNEL_UDP] = "udp:", [CHANNEL_RELAY] = "relay:",   [CHANNEL_BROADCAST] = "broadcast:",
    [CHANNEL_TCP] = "tcp:", [CHANNEL_SERIAL] = "serial:",
};

static const struct {
    int64_t baud;
    speed_t code;
} SPEEDS[] = {
    { 1200, B1200 },     { 2400, B2400 },     { 4800, B4800 },     { 9600, B9600 },
    { 19200, B19200 },   { 38400, B38400 },   { 57600, B57600 },   { 115200, B115200 },
    { 230400, B230400 }, { 460800, B460800 }, { 921600, B921600 }, { 1500000, B1500000 },
};

static speed_t speed_code(int64_t baud)
{
    for (size_t i = 0; i < COUNT_OF(SPEEDS); i++) {
        if (SPEEDS[i].baud == baud) {
            return SPEEDS[i].code;
        }
    }
    return B0;
}

/* Names under /dev/serial contain colons, so only a number after the last colon is a baud rate. */
static bool parse_serial(struct channel *channel, const char *text, struct error *err)
{
    text_copy(channel->device, sizeof channel->device, text);

    char *colon = strrchr(channel->device, ':');
    if (colon && text_to_integer(colon + 1, &channel->baud)) {
        *colon = '\0';
    } else {
        channel->baud = DEFAULT_BAUD;
    }
    return (channel->device[0] == '/' && speed_code(channel->baud) != B0) ||
           FAIL(err, ERROR_INVALID, "bad_address",
                "needs a device's full path and a standard baud rate, as in "
                "serial:/dev/ttyUSB0:57600");
}

static bool parse(struct channel *channel, const char *name, struct error *err)
{
    for (enum channel_kind kind = CHANNEL_UDP; kind < COUNT_OF(PREFIXES); kind++) {
        size_t length = strlen(PREFIXES[kind]);
        if (strncmp(name, PREFIXES[kind], length) == 0) {
            channel->kind = kind;
            return kind == CHANNEL_SERIAL
                       ? parse_serial(channel, name + length, err)
                       : net_parse_address(name + length, &channel->address, err);
        }
    }
    return FAIL(err, ERROR_INVALID, "bad_address",
                "must start with udp:, relay:, broadcast:, tcp: or serial:, but is '%s'", name);
}

bool channel_check_name(const char *name, struct error *err)
{
    return parse(&(struct channel){ .fd = -1 }, name, err);
}

static void switch_on(int fd, int level, int option)
{
    setsockopt(fd, level, option, &(int){ 1 }, sizeof(int));
}

static bool open_serial(struct channel *channel)
{
    struct termios line;

    channel->fd = open(channel->device, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (channel->fd < 0 || tcgetattr(channel->fd, &line) != 0) {
        return false;
    }
    cfmakeraw(&line);
    line.c_cflag = (line.c_cflag | CLOCAL | CREAD) & ~(tcflag_t)(CRTSCTS | CSTOPB);
    cfsetspeed(&line, speed_code(channel->baud));
    return tcsetattr(channel->fd, TCSAFLUSH, &line) == 0;
}

static bool open_socket(struct channel *channel)
{
    const struct sockaddr *address = (const struct sockaddr *)&channel->address;
    int type = channel->kind == CHANNEL_TCP ? SOCK_STREAM : SOCK_DGRAM;
    int fd = channel->fd = socket(AF_INET, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (fd < 0) {
        return false;
    }
    if (channel->kind == CHANNEL_BROADCAST) {
        switch_on(fd, SOL_SOCKET, SO_BROADCAST);
        switch_on(fd, SOL_SOCKET, SO_REUSEADDR);
        channel->last_speaker = channel->address;
    }
    if (channel->kind == CHANNEL_UDP || channel->kind == CHANNEL_BROADCAST) {
        return bind(fd, address, sizeof channel->address) == 0;
    }
    switch_on(fd, IPPROTO_TCP, TCP_NODELAY);
    return connect(fd, address, sizeof channel->address) == 0 || errno == EINPROGRESS;
}

void channel_close(struct channel *channel)
{
    if (channel->fd >= 0) {
        close(channel->fd);
    }
    channel->fd = -1;
}

/* errno must hold the cause. */
static void close_after_error(struct channel *channel)
{
    struct error before = channel->problem;

    if (channel->kind == CHANNEL_SERIAL) {
        error_set_errno(&channel->problem, "cannot use %s", channel->device);
    } else {
        error_set_errno(&channel->problem, "cannot use port %d", ntohs(channel->address.sin_port));
    }
    if (channel_is_stream(channel) && strcmp(before.message, channel->problem.message) != 0) {
        log_warning("%s; trying again", channel->problem.message);
    }
    channel_close(channel);
    channel->reopen_ms = monotonic_ms() + REOPEN_MS;
}

void channel_maintain(struct channel *channel)
{
    if (channel->kind != CHANNEL_NONE && channel->fd < 0 && monotonic_ms() >= channel->reopen_ms &&
        !(channel->kind == CHANNEL_SERIAL ? open_serial(channel) : open_socket(channel))) {
        close_after_error(channel);
    }
}

bool channel_open(struct channel *channel, const char *name, struct error *err)
{
    *channel = (struct channel){ .fd = -1 };
    if (name && !parse(channel, name, err)) {
        return false;
    }
    channel_maintain(channel);
    *err = channel->problem;
    return !name || channel->fd >= 0 || channel_is_stream(channel);
}

bool channel_is_stream(const struct channel *channel)
{
    return channel->kind == CHANNEL_TCP || channel->kind == CHANNEL_SERIAL;
}

ssize_t channel_read(struct channel *channel, uint8_t *bytes, size_t size)
{
    if (channel->kind == CHANNEL_UDP) {
        return recvfrom(channel->fd, bytes, size, 0, (struct sockaddr *)&channel->last_speaker,
                        &(socklen_t){ sizeof channel->last_speaker });
    }
    ssize_t length = channel->fd >= 0 ? read(channel->fd, bytes, size) : -1;
    if (channel->fd >= 0 && channel_is_stream(channel) &&
        (length == 0 || (length < 0 && errno != EAGAIN))) {
        errno = length == 0 ? ECONNRESET : errno;
        close_after_error(channel);
        return -1;
    }
    return length;
}

void channel_write(void *context, const uint8_t *bytes, size_t length)
{
    const struct channel *channel = context;

    if (channel->last_speaker.sin_port) {
        sendto(channel->fd, bytes, length, 0, (const struct sockaddr *)&channel->last_speaker,
               sizeof channel->last_speaker);
    } else if (channel->fd >= 0 && write(channel->fd, bytes, length) < 0) {
        return; /* the next read detects a broken link */
    }
}
