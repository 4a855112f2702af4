#include "core/mesh/radio/radio.h"

enum { GREETING_PERIOD_MS = 50, STUCK_AFTER_MS = 2000, STUCK_REMEMBERED_MS = 30000 };

/* Reopening discards the queue of old datagrams, and may revive a USB adapter. */
static void note_refusal(struct radio *radio)
{
    if (!radio->refusing_since_ms) {
        radio->refusing_since_ms = radio->sent_ms;
    } else if (radio->sent_ms - radio->refusing_since_ms >= STUCK_AFTER_MS) {
        struct error problem;
        error_set(&problem, ERROR_UNAVAILABLE, "stuck_radio",
                  "the radio at %s takes no data: check its cable and its power",
                  radio->channel.target);
        channel_break(&radio->channel, &problem);
        radio->refusing_since_ms = 0;
        radio->stuck_until_ms = radio->sent_ms + STUCK_REMEMBERED_MS;
    }
}

void radio_send(struct radio *radio, const uint8_t *datagram, size_t length)
{
    uint8_t frame[SLIP_MAX_FRAME];

    radio->sent_ms = monotonic_ms();
    if (!channel_is_stream(&radio->channel)) {
        channel_write(&radio->channel, datagram, length);
    } else if (radio->channel.fd < 0 ||
               channel_write_promptly(&radio->channel, frame,
                                      slip_frame(datagram, length, frame))) {
        radio->refusing_since_ms = 0;
    } else {
        note_refusal(radio);
    }
}

const char *radio_problem(const struct radio *radio)
{
    bool has_problem = radio->channel.fd < 0 || monotonic_ms() < radio->stuck_until_ms;

    return has_problem ? radio->channel.problem.message : NULL;
}

int64_t radio_elapsed_ms(const struct radio *radio)
{
    return (monotonic_us() - radio->clock_read_us) / 1000;
}

static void send_for_node(void *radio, const uint8_t *datagram, size_t length)
{
    radio_send(radio, datagram, length);
}

static int64_t elapsed_for_node(void *radio)
{
    return radio_elapsed_ms(radio);
}

struct mesh_air radio_air(struct radio *radio)
{
    return (struct mesh_air){ send_for_node, radio, elapsed_for_node };
}

int64_t radio_read_clock(struct radio *radio, const struct clock *clock)
{
    radio->clock_read_us = monotonic_us();
    return clock_now_ms(clock);
}

/* The relay forwards only to addresses that it has heard from, but a vehicle stays silent until it
 * has heard the ground. An empty datagram registers our address, and the relay does not forward
 * it. */
void radio_maintain(struct radio *radio)
{
    channel_maintain(&radio->channel);
    if (radio->channel.kind == CHANNEL_RELAY &&
        monotonic_ms() - radio->sent_ms >= GREETING_PERIOD_MS) {
        radio_send(radio, (const uint8_t *)"", 0);
    }
}

void radio_receive(struct radio *radio, radio_handler *handle, void *context)
{
    uint8_t bytes[MESH_MAX_DATAGRAM];
    ssize_t length;

    while ((length = channel_read(&radio->channel, bytes, sizeof bytes)) >= 0) {
        if (!channel_is_stream(&radio->channel)) {
            handle(context, bytes, (size_t)length);
            continue;
        }
        for (ssize_t i = 0; i < length; i++) {
            size_t completed = slip_read(&radio->reader, bytes[i]);
            if (completed) {
                handle(context, radio->reader.datagram, completed);
            }
        }
    }
}
