#include "vehicle/baud_search.h"

#include "core/base/clock.h"
#include "core/base/loop.h"
#include "core/base/memory.h"
#include "core/mavlink/frame.h"

/* An autopilot sends a heartbeat each second. */
enum { LISTEN_MS = 1300, POLL_US = 100000 };

/* The likeliest come first. */
static const int64_t RATES[] = { 57600, 115200, 921600, 230400, 460800, 1500000, 38400 };

static void note_message(void *has_heard, const struct mavlink_message *message)
{
    (void)message;
    *(bool *)has_heard = true;
}

static bool hears_mavlink(struct channel *channel)
{
    int64_t deadline_ms = monotonic_ms() + LISTEN_MS;
    struct mavlink_reader reader = { 0 };
    uint8_t bytes[MAVLINK_MAX_FRAME];
    bool has_heard = false;

    while (!has_heard && monotonic_ms() < deadline_ms && !loop_stopping()) {
        loop_wait(&(struct pollfd){ channel->fd, POLLIN, 0 }, 1, POLL_US);
        ssize_t length = channel_read(channel, bytes, sizeof bytes);
        mavlink_read(&reader, bytes, length > 0 ? (size_t)length : 0, note_message, &has_heard);
    }
    return has_heard;
}

int64_t baud_search(struct channel *channel)
{
    int64_t failed_baud = channel->baud;

    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        if (RATES[i] != failed_baud && channel_set_baud(channel, RATES[i]) &&
            hears_mavlink(channel)) {
            return RATES[i];
        }
    }
    return 0;
}
