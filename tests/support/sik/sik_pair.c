#include "tests/support/sik/sik_pair.h"

#include <string.h>

/* The firmware counts in ticks. A byte takes SERIAL_BYTE_US at 57,600 bit/s. */
enum { TICK_US = 16, SERIAL_BYTE_US = 174, LONGEST_WINDOW_US = 131000 };
enum { TRAILER_BYTES = 2, LARGEST_PACKET = 250, LARGEST_ECC_PACKET = 118, SMALLEST_ROOM = 18 };
enum { MAVLINK_1 = 0xFE, MAVLINK_2 = 0xFD, MAVLINK_MOST_EXTRA = 25, RADIO_STATUS_BYTES = 17 };

struct timing {
    int64_t byte_us;
    int64_t packet_us; /* of an empty packet */
    int64_t window_us;
    int64_t turn_us; /* a window, and the silence after it */
    size_t largest_packet;
};

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static struct timing timing_of(const struct sik_settings *settings)
{
    int64_t byte_ticks = (8 + 8000 / (settings->air_kbit_s ? settings->air_kbit_s : 64)) / 16 + 1;
    struct timing timing = { byte_ticks * TICK_US, 13 * (byte_ticks + 1) * TICK_US,
                             .largest_packet = LARGEST_PACKET };

    if (settings->has_ecc) {
        timing.byte_us *= 2;
        timing.packet_us += 4 * timing.byte_us;
        timing.largest_packet = LARGEST_ECC_PACKET;
    }
    timing.window_us =
        least(3 * (timing.packet_us + (int64_t)timing.largest_packet * timing.byte_us),
              LONGEST_WINDOW_US);
    timing.turn_us = timing.window_us + 2 * timing.packet_us;
    return timing;
}

/* Returns the number of bytes that did not fit. */
static size_t add(struct sik_queue *queue, size_t capacity, int64_t now_us, const uint8_t *bytes,
                  size_t length)
{
    size_t taken = (size_t)least((int64_t)length, (int64_t)(capacity - queue->length));

    memcpy(queue->bytes + queue->length, bytes, taken);
    queue->length += taken;
    queue->done_us =
        (queue->done_us > now_us ? queue->done_us : now_us) + (int64_t)taken * SERIAL_BYTE_US;
    return length - taken;
}

static size_t count_crossed(const struct sik_queue *queue, int64_t now_us)
{
    int64_t to_come = (queue->done_us - now_us + SERIAL_BYTE_US - 1) / SERIAL_BYTE_US;

    return queue->length - (to_come > 0 ? (size_t)least(to_come, (int64_t)queue->length) : 0);
}

static void take(struct sik_queue *queue, uint8_t *bytes, size_t length)
{
    memcpy(bytes, queue->bytes, length);
    queue->length -= length;
    memmove(queue->bytes, queue->bytes + length, queue->length);
}

/* With MAVLINK=1, any byte that could start a MAVLink frame starts a new packet. The radio then
 * waits for the length that the next byte seems to give, for as long as that many bytes take. */
static size_t frame_as_mavlink(struct sik_radio *radio, size_t ready, size_t largest,
                               int64_t now_us)
{
    const uint8_t *bytes = radio->input.bytes;

    for (size_t at = 0; at + 1 < ready; at++) {
        if ((bytes[at] != MAVLINK_1 && bytes[at] != MAVLINK_2) ||
            bytes[at + 1] + (size_t)MAVLINK_MOST_EXTRA > largest) {
            continue;
        }
        size_t length = bytes[at + 1] + (bytes[at] == MAVLINK_1 ? 8U : 12U);
        if (!radio->frame_due_us) {
            radio->frame_due_us = now_us + (int64_t)length * SERIAL_BYTE_US;
        }
        if (at > 0 || (length > ready && now_us <= radio->frame_due_us)) {
            return at;
        }
        radio->frame_due_us = 0;
        return length < ready ? length : ready;
    }
    return ready;
}

/* A radio that sends what looks like a heartbeat writes a RADIO_STATUS frame to its own computer,
 * even in the middle of a datagram. */
static void answer_heartbeat(struct sik_radio *radio, const uint8_t *packet, size_t length,
                             int64_t now_us)
{
    static const uint8_t status[RADIO_STATUS_BYTES] = { MAVLINK_1, 9, 0, '3', 'D', 109 };

    if (length == RADIO_STATUS_BYTES && packet[0] == MAVLINK_1 && packet[1] == 9 && !packet[5]) {
        add(&radio->output, SIK_OUTPUT_BYTES, now_us, status, sizeof status);
    }
}

/* Returns the packet's length. */
static size_t send_packet(struct sik_pair *pair, const struct timing *timing, int sender,
                          int64_t room)
{
    struct sik_radio *radio = &pair->radios[sender];
    int64_t now_us = pair->air_free_us;
    size_t length = (size_t)least((int64_t)count_crossed(&radio->input, now_us),
                                  least(room, (int64_t)timing->largest_packet));
    uint8_t packet[LARGEST_PACKET];

    if (!pair->settings.is_raw) {
        length = frame_as_mavlink(radio, length, timing->largest_packet, now_us);
    }
    take(&radio->input, packet, length);
    pair->air_free_us += timing->packet_us + (int64_t)(length + TRAILER_BYTES) * timing->byte_us;
    if (!pair->settings.is_raw) {
        answer_heartbeat(radio, packet, length, now_us);
    }
    if (length && random_fraction(&pair->random) >= pair->settings.packet_loss) {
        pair->dropped_bytes += (int64_t)add(&pair->radios[!sender].output, SIK_OUTPUT_BYTES,
                                            pair->air_free_us, packet, length);
    }
    pair->air_free_us += timing->packet_us; /* a receiver needs a pause between packets */
    return length;
}

/* The radios own the windows in turn. An empty packet gives the rest of a window to the other
 * radio, and a second empty packet ends the window. */
static void run_until(struct sik_pair *pair, int64_t now_us)
{
    if (pair->air_free_us > now_us) {
        return;
    }
    const struct timing timing = timing_of(&pair->settings);
    while (pair->air_free_us <= now_us) {
        int64_t window = (pair->air_free_us - pair->phase_us) / timing.turn_us;
        int64_t opened_us = pair->phase_us + window * timing.turn_us;
        int64_t room =
            (opened_us + timing.window_us - pair->air_free_us - timing.packet_us) / timing.byte_us;
        bool is_yielded = window == pair->yielded_window;
        bool has_room = room >= SMALLEST_ROOM;

        if (has_room && send_packet(pair, &timing, (int)((window + is_yielded) % 2),
                                    room - TRAILER_BYTES - 1) > 0) {
            continue;
        }
        if (is_yielded || !has_room) {
            pair->air_free_us = opened_us + timing.turn_us;
        }
        pair->yielded_window = window;
    }
}

void sik_pair_init(struct sik_pair *pair, struct sik_settings settings, uint64_t seed,
                   int64_t now_us)
{
    *pair = (struct sik_pair){ settings, random_seeded(seed), .air_free_us = now_us,
                               .yielded_window = -1 };
    pair->phase_us = now_us - random_below(&pair->random, 2 * LONGEST_WINDOW_US);
}

void sik_pair_write(struct sik_pair *pair, enum sik_end end, int64_t now_us, const uint8_t *bytes,
                    size_t length)
{
    run_until(pair, now_us);
    pair->dropped_bytes +=
        (int64_t)add(&pair->radios[end].input, SIK_INPUT_BYTES, now_us, bytes, length);
}

size_t sik_pair_read(struct sik_pair *pair, enum sik_end end, int64_t now_us,
                     uint8_t bytes[SIK_OUTPUT_BYTES])
{
    struct sik_queue *output = &pair->radios[end].output;

    run_until(pair, now_us);

    size_t length = count_crossed(output, now_us);
    take(output, bytes, length);
    return length;
}
