#include "core/link/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"

enum { REOPEN_MS = 500, FIRST_ATTEMPT_MS = 1000, DEFAULT_BAUD = 57600 };
enum { BITS_PER_BYTE = 10, LONGEST_QUEUE_MS = 250 };

/* One attempt to open a channel. The job works on a copy of the channel. */
struct opening {
    struct job job;
    struct channel *channel;
    struct channel copy;
};

struct closing {
    struct job job;
    int fd;
};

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
static bool parse_serial(struct channel *channel, struct error *err)
{
    char *colon = strrchr(channel->target, ':');
    if (colon && text_to_integer(colon + 1, &channel->baud)) {
        *colon = '\0';
    } else {
        channel->baud = DEFAULT_BAUD;
    }
    return (channel->target[0] == '/' && speed_code(channel->baud) != B0) ||
           FAIL(err, ERROR_INVALID, "bad_address",
                "needs a device's full path and a standard baud rate, as in "
                "serial:/dev/ttyUSB0:57600");
}

enum channel_kind channel_kind_of(const char *name)
{
    for (enum channel_kind kind = CHANNEL_UDP; kind < COUNT_OF(PREFIXES); kind++) {
        if (strncmp(name, PREFIXES[kind], strlen(PREFIXES[kind])) == 0) {
            return kind;
        }
    }
    return CHANNEL_NONE;
}

bool channel_parse(struct channel *channel, const char *name, struct error *err)
{
    *channel = (struct channel){ channel_kind_of(name), .fd = -1 };
    if (channel->kind == CHANNEL_NONE) {
        return FAIL(err, ERROR_INVALID, "bad_address",
                    "must start with udp:, relay:, broadcast:, tcp: or serial:, but is '%s'", name);
    }
    text_copy(channel->target, sizeof channel->target, name + strlen(PREFIXES[channel->kind]));
    return channel->kind == CHANNEL_SERIAL ? parse_serial(channel, err)
                                           : net_check_address(channel->target, err);
}

bool channel_check_name(const char *name, struct error *err)
{
    struct channel channel;

    return channel_parse(&channel, name, err);
}

static void switch_on(int fd, int level, int option)
{
    setsockopt(fd, level, option, &(int){ 1 }, sizeof(int));
}

static bool open_serial(struct channel *channel)
{
    struct termios line;

    channel->fd = open(channel->target, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (channel->fd < 0 || tcgetattr(channel->fd, &line) != 0) {
        return false;
    }
    cfmakeraw(&line);
    line.c_cflag = (line.c_cflag | CLOCAL | CREAD) & ~(tcflag_t)(CRTSCTS | CSTOPB);
    cfsetspeed(&line, speed_code(channel->baud));
    return tcsetattr(channel->fd, TCSAFLUSH, &line) == 0;
}

static bool open_socket(struct channel *channel, const struct sockaddr_in *found)
{
    const struct sockaddr *address = (const struct sockaddr *)found;
    int type = channel->kind == CHANNEL_TCP ? SOCK_STREAM : SOCK_DGRAM;
    int fd = channel->fd = socket(AF_INET, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (fd < 0) {
        return false;
    }
    if (channel->kind == CHANNEL_BROADCAST) {
        switch_on(fd, SOL_SOCKET, SO_BROADCAST);
        switch_on(fd, SOL_SOCKET, SO_REUSEADDR);
        channel->last_speaker = *found;
    }
    if (channel->kind == CHANNEL_UDP || channel->kind == CHANNEL_BROADCAST) {
        return bind(fd, address, sizeof *found) == 0;
    }
    switch_on(fd, IPPROTO_TCP, TCP_NODELAY);
    return connect(fd, address, sizeof *found) == 0 || errno == EINPROGRESS;
}

/* errno must hold the cause. */
static void describe_error(const struct channel *channel, struct error *problem)
{
    const char *colon = strrchr(channel->target, ':');

    if (channel->kind == CHANNEL_SERIAL) {
        int cause = errno;
        error_set_errno(problem, "cannot use %s", channel->target);
        size_t length = strlen(problem->message);
        const char *cure = cause == ENOENT ? "; plug it in, or correct its name in the settings"
                           : cause == EACCES
                               ? "; add this user to the device's group, which is usually dialout"
                               : "";
        snprintf(problem->message + length, sizeof problem->message - length, "%s", cure);
    } else {
        error_set_errno(problem, "cannot use port %s", colon ? colon + 1 : channel->target);
    }
}

/* Whether the problem may pass, and is not a mistake in the settings. */
static bool may_pass(const struct channel *channel)
{
    return channel->problem.kind == ERROR_UNAVAILABLE ||
           (channel_is_stream(channel) && channel->problem.kind != ERROR_INVALID);
}

static void note_problem(struct channel *channel, const struct error *problem)
{
    bool has_been_tried = channel->reopen_ms != 0; /* or else channel_open reports a mistake */
    bool is_new = strcmp(problem->message, channel->problem.message) != 0;

    channel->problem = *problem;
    channel->reopen_ms = monotonic_ms() + REOPEN_MS;
    if (is_new && (may_pass(channel) || has_been_tried)) {
        log_warning("%s; trying again", problem->message);
    }
}

static void run_opening(struct job *job)
{
    struct channel *copy = &((struct opening *)job)->copy;
    bool is_serial = copy->kind == CHANNEL_SERIAL;
    struct sockaddr_in address;

    if (!is_serial && !net_parse_address(copy->target, &address, &copy->problem)) {
        return;
    }
    if (!(is_serial ? open_serial(copy) : open_socket(copy, &address))) {
        describe_error(copy, &copy->problem);
        if (copy->fd >= 0) {
            close(copy->fd);
        }
        copy->fd = -1;
    }
}

static void finish_opening(struct job *job)
{
    struct opening *opening = (struct opening *)job;
    struct channel *channel = opening->channel;

    channel->is_opening = false;
    channel->fd = opening->copy.fd;
    channel->last_speaker = opening->copy.last_speaker;
    if (channel->fd < 0) {
        note_problem(channel, &opening->copy.problem);
    }
    free(opening);
}

static void start_opening(struct channel *channel)
{
    const struct job_runner runner = job_thread_runner(channel->thread);
    struct opening *opening = memory_new(1, sizeof *opening);

    *opening =
        (struct opening){ { .run = run_opening, .finish = finish_opening }, channel, *channel };
    channel->is_opening = true;
    job_submit(&runner, &opening->job);
}

/* Closing a serial port would wait for the bytes that it has not sent. */
static void run_closing(struct job *job)
{
    tcflush(((struct closing *)job)->fd, TCOFLUSH);
    close(((struct closing *)job)->fd);
}

static void finish_closing(struct job *job)
{
    free(job);
}

void channel_break(struct channel *channel, const struct error *problem)
{
    note_problem(channel, problem);

    const struct job_runner runner = job_thread_runner(channel->thread);
    struct closing *closing = memory_new(1, sizeof *closing);
    *closing = (struct closing){ { .run = run_closing, .finish = finish_closing }, channel->fd };
    channel->fd = -1;
    job_submit(&runner, &closing->job);
}

/* errno must hold the cause. */
static void close_after_error(struct channel *channel)
{
    struct error problem;

    describe_error(channel, &problem);
    channel_break(channel, &problem);
}

void channel_maintain(struct channel *channel)
{
    if (channel->is_opening) {
        job_thread_collect(channel->thread);
    } else if (channel->kind != CHANNEL_NONE && channel->fd < 0 &&
               monotonic_ms() >= channel->reopen_ms) {
        start_opening(channel);
    }
}

bool channel_start(struct channel *channel, const char *name, struct error *err)
{
    if (!channel_parse(channel, name, err) || !(channel->thread = job_thread_start(err))) {
        return false;
    }
    error_set(&channel->problem, ERROR_UNAVAILABLE, "slow_link", "%s has not opened yet", name);
    start_opening(channel);
    return true;
}

bool channel_open(struct channel *channel, const char *name, struct error *err)
{
    *channel = (struct channel){ .fd = -1 };
    if (!name) {
        return true;
    }
    if (!channel_start(channel, name, err)) {
        return false;
    }
    poll(&(struct pollfd){ job_thread_fd(channel->thread), POLLIN, 0 }, 1, FIRST_ATTEMPT_MS);
    job_thread_collect(channel->thread);
    if (channel->is_opening) {
        log_warning("%s; trying again", channel->problem.message);
        channel->reopen_ms = monotonic_ms() + REOPEN_MS;
    }
    *err = channel->problem;
    return channel->fd >= 0 || may_pass(channel);
}

bool channel_set_baud(struct channel *channel, int64_t baud)
{
    struct termios line;

    channel->baud = baud;
    return tcgetattr(channel->fd, &line) == 0 && cfsetspeed(&line, speed_code(baud)) == 0 &&
           tcsetattr(channel->fd, TCSAFLUSH, &line) == 0;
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

bool channel_write_promptly(const struct channel *channel, const uint8_t *bytes, size_t length)
{
    int64_t most_unsent = channel->baud / BITS_PER_BYTE * LONGEST_QUEUE_MS / 1000;
    int unsent = 0;

    if (channel->kind == CHANNEL_SERIAL && ioctl(channel->fd, TIOCOUTQ, &unsent) == 0 &&
        unsent > most_unsent) {
        return false;
    }
    return write(channel->fd, bytes, length) == (ssize_t)length;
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
