#include "core/mesh/radio.h"

enum { SLIP_END = 0xC0, SLIP_ESCAPE = 0xDB, SLIP_ESCAPED_END = 0xDC, SLIP_ESCAPED_ESCAPE = 0xDD };
enum { GREETING_PERIOD_MS = 50 };

static void radio_send(void *context, const uint8_t *datagram, size_t length)
{
    struct radio *radio = context;
    /* A leading END discards line noise. */
    uint8_t framed[2 * MESH_MAX_DATAGRAM + 2] = { SLIP_END };
    size_t framed_length = 1;

    radio->sent_ms = monotonic_ms();
    if (!channel_is_stream(&radio->channel)) {
        channel_write(&radio->channel, datagram, length);
        return;
    }
    for (const uint8_t *byte = datagram; byte < datagram + length; byte++) {
        if (*byte == SLIP_END || *byte == SLIP_ESCAPE) {
            framed[framed_length++] = SLIP_ESCAPE;
            framed[framed_length++] = *byte == SLIP_END ? SLIP_ESCAPED_END : SLIP_ESCAPED_ESCAPE;
        } else {
            framed[framed_length++] = *byte;
        }
    }
    framed[framed_length++] = SLIP_END;
    channel_write(&radio->channel, framed, framed_length);
}

static int64_t elapsed_ms(void *context)
{
    return (monotonic_us() - ((const struct radio *)context)->clock_read_us) / 1000;
}

struct mesh_air radio_air(struct radio *radio)
{
    return (struct mesh_air){ radio_send, radio, elapsed_ms };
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

/* A damaged or overlong frame needs no check here, because it fails authentication later. */
static void unframe(struct radio *radio, uint8_t byte, radio_handler *handle, void *context)
{
    if (byte == SLIP_END && radio->frame_length > 0) {
        handle(context, radio->frame, radio->frame_length);
        radio->frame_length = 0;
    } else if (byte != SLIP_END && byte != SLIP_ESCAPE &&
               radio->frame_length < sizeof radio->frame) {
        uint8_t unescaped = byte == SLIP_ESCAPED_END ? SLIP_END : SLIP_ESCAPE;
        radio->frame[radio->frame_length++] = radio->escaped ? unescaped : byte;
    }
    radio->escaped = byte == SLIP_ESCAPE;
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
            unframe(radio, bytes[i], handle, context);
        }
    }
}
