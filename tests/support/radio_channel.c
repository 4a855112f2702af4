#include "tests/support/radio_channel.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/geo/plane.h"

enum { USUAL_DELAY_MS = 1, LONGEST_DELAY_MS = 1000, LATEST_COPY_MS = 120000 };

static bool happens(struct radio_channel *channel, double chance)
{
    return chance > 0 && random_fraction(&channel->random) < chance;
}

bool radio_channel_reaches(const struct radio_channel *channel, uint32_t a, uint32_t b)
{
    if (channel->antennas[a].hidden_from >> b & 1 || channel->antennas[b].hidden_from >> a & 1) {
        return false;
    }
    return channel->range_m == 0 || plane_distance_m(channel->antennas[a].place,
                                                     channel->antennas[b].place) < channel->range_m;
}

bool radio_channel_is_split(const struct radio_channel *channel)
{
    return channel->range_m > 0 || channel->antennas[0].hidden_from;
}

static void enqueue(struct radio_channel *channel, uint32_t sender, uint32_t listener,
                    int64_t due_ms, const uint8_t *bytes, size_t length)
{
    struct datagram *datagram = memory_require(malloc(sizeof *datagram));
    size_t at = channel->pending_count++;

    datagram->sender = sender;
    datagram->listener = listener;
    datagram->due_ms = due_ms;
    datagram->length = length;
    memcpy(datagram->bytes, bytes, length);
    channel->pending = memory_grow(channel->pending, &channel->pending_capacity,
                                   channel->pending_count, sizeof(struct datagram *));
    for (; at > 0 && channel->pending[at - 1]->due_ms <= due_ms; at--) {
        channel->pending[at] = channel->pending[at - 1];
    }
    channel->pending[at] = datagram;
}

/* Two vehicles that hear each other must start to transmit as far apart as their slots are. */
static const char *check_slot_spacing(struct radio_channel *channel, int64_t now_ms,
                                      uint32_t sender)
{
    const struct tdma_schedule *schedule = &channel->schedule;
    const struct antenna *antenna = &channel->antennas[sender];
    int64_t slots = (int64_t)sender - channel->last_sender;
    double error_ms =
        remainder((double)(now_ms - channel->last_turn_ms - slots * schedule->slot_ms),
                  (double)tdma_cycle_ms(schedule));
    bool is_out_of_slot = channel->last_sender && fabs(error_ms) > (double)schedule->slot_ms;

    /* When the ground comes back, each vehicle corrects its clock at a different moment. */
    channel->ground_ms = sender || antenna->is_mute ? channel->ground_ms : now_ms;
    if (!sender || now_ms - channel->ground_ms < LONGEST_DELAY_MS * INT64_C(3) ||
        antenna->is_deaf || antenna->is_mute || radio_channel_is_split(channel)) {
        channel->last_sender = 0;
        return NULL;
    }
    channel->last_sender = sender;
    channel->last_turn_ms = now_ms;
    return is_out_of_slot ? "a vehicle has drifted out of its slot" : NULL;
}

/* A clock may be wrong by a little: the guard time exists to absorb that error. */
static const char *check_slot(struct radio_channel *channel, int64_t now_ms, uint32_t sender,
                              size_t length)
{
    const struct tdma_schedule *schedule = &channel->schedule;
    struct antenna *antenna = &channel->antennas[sender];
    int64_t cycle_ms = schedule->slot_count * schedule->slot_ms;
    int64_t slot = (sender ? sender : schedule->slot_count) - 1;
    int64_t since_ms = now_ms - slot * schedule->slot_ms + schedule->guard_ms / 2;

    if (channel->clocks_may_drift) {
        return check_slot_spacing(channel, now_ms, sender);
    }
    channel->last_sender = 0;
    antenna->bytes_sent =
        (antenna->cycle == since_ms / cycle_ms ? antenna->bytes_sent : 0) + (int64_t)length;
    antenna->cycle = since_ms / cycle_ms;
    if (since_ms % cycle_ms >= schedule->slot_ms) {
        return "a node spoke outside its slot";
    }
    return antenna->bytes_sent > schedule->slot_bytes ? "a node said more than a slot holds" : NULL;
}

void radio_channel_carry(struct radio_channel *channel, int64_t now_ms, uint32_t sender,
                         uint32_t listener, const uint8_t *bytes, size_t length)
{
    if (channel->antennas[sender].is_mute || channel->antennas[listener].is_deaf ||
        !radio_channel_reaches(channel, sender, listener) ||
        happens(channel, channel->faults.loss)) {
        return;
    }
    int64_t delay_ms = happens(channel, channel->faults.delay)
                           ? random_below(&channel->random, LONGEST_DELAY_MS)
                           : 0;
    enqueue(channel, sender, listener, now_ms + USUAL_DELAY_MS + delay_ms, bytes, length);
    /* Among many vehicles, copies of all their statuses would only cost time. */
    if ((!sender || !listener || listener == sender + 1) &&
        happens(channel, channel->faults.duplicate)) {
        enqueue(channel, sender, listener,
                now_ms + USUAL_DELAY_MS + random_below(&channel->random, LATEST_COPY_MS), bytes,
                length);
    }
}

const char *radio_channel_send(struct radio_channel *channel, int64_t now_ms, uint32_t sender,
                               const uint8_t *bytes, size_t length)
{
    for (uint32_t listener = 0; listener < channel->antenna_count; listener++) {
        if (listener != sender) {
            radio_channel_carry(channel, now_ms, sender, listener, bytes, length);
        }
    }
    return check_slot(channel, now_ms, sender, length);
}

int64_t radio_channel_wake_ms(const struct radio_channel *channel)
{
    return channel->pending_count ? channel->pending[channel->pending_count - 1]->due_ms
                                  : INT64_MAX;
}

struct datagram *radio_channel_receive(struct radio_channel *channel, int64_t now_ms)
{
    while (radio_channel_wake_ms(channel) <= now_ms) {
        struct datagram *datagram = channel->pending[--channel->pending_count];
        if (!channel->antennas[datagram->listener].is_deaf) {
            return datagram;
        }
        free(datagram);
    }
    return NULL;
}

void radio_channel_release(struct radio_channel *channel)
{
    while (channel->pending_count > 0) {
        free(channel->pending[--channel->pending_count]);
    }
    free(channel->pending);
}
