#include "tests/support/air.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/geo/plane.h"

enum { USUAL_DELAY_MS = 1, LONGEST_DELAY_MS = 1000, LATEST_COPY_MS = 120000 };

static bool happens(struct air *air, double chance)
{
    return chance > 0 && random_fraction(&air->random) < chance;
}

bool air_reaches(const struct air *air, uint32_t a, uint32_t b)
{
    return air->range_m == 0 ||
           plane_distance_m(air->antennas[a].place, air->antennas[b].place) < air->range_m;
}

static void launch(struct air *air, uint32_t listener, int64_t due_ms, const uint8_t *bytes,
                   size_t length)
{
    struct datagram *datagram = memory_require(malloc(sizeof *datagram));
    size_t at = air->flying_count++;

    datagram->listener = listener;
    datagram->due_ms = due_ms;
    datagram->length = length;
    memcpy(datagram->bytes, bytes, length);
    air->flying = memory_grow(air->flying, &air->flying_capacity, air->flying_count,
                              sizeof(struct datagram *));
    for (; at > 0 && air->flying[at - 1]->due_ms <= due_ms; at--) {
        air->flying[at] = air->flying[at - 1];
    }
    air->flying[at] = datagram;
}

/* Two that hear each other must begin their turns as far apart as their slots are. */
static const char *judge_adrift(struct air *air, int64_t now_ms, uint32_t sender)
{
    const struct tdma_schedule *schedule = &air->schedule;
    const struct antenna *antenna = &air->antennas[sender];
    int64_t slots = (int64_t)sender - air->last_sender;
    double error_ms = remainder((double)(now_ms - air->last_turn_ms - slots * schedule->slot_ms),
                                (double)tdma_cycle_ms(schedule));
    bool is_astray = air->last_sender && fabs(error_ms) > (double)schedule->slot_ms;

    /* When the ground comes back, each takes its time again at a moment of its own. */
    air->ground_ms = sender || antenna->is_mute ? air->ground_ms : now_ms;
    if (!sender || now_ms - air->ground_ms < LONGEST_DELAY_MS * INT64_C(3) || antenna->is_deaf ||
        antenna->is_mute || air->range_m > 0) {
        air->last_sender = 0;
        return NULL;
    }
    air->last_sender = sender;
    air->last_turn_ms = now_ms;
    return is_astray ? "a vehicle has drifted out of its slot" : NULL;
}

/* A clock may be out by less than the guard time, which is what that is for. */
static const char *judge(struct air *air, int64_t now_ms, uint32_t sender, size_t length)
{
    const struct tdma_schedule *schedule = &air->schedule;
    struct antenna *antenna = &air->antennas[sender];
    int64_t cycle_ms = schedule->slot_count * schedule->slot_ms;
    int64_t slot = (sender ? sender : schedule->slot_count) - 1;
    int64_t since_ms = now_ms - slot * schedule->slot_ms + schedule->guard_ms / 2;

    if (air->is_adrift) {
        return judge_adrift(air, now_ms, sender);
    }
    air->last_sender = 0;
    antenna->bytes_sent =
        (antenna->cycle == since_ms / cycle_ms ? antenna->bytes_sent : 0) + (int64_t)length;
    antenna->cycle = since_ms / cycle_ms;
    if (since_ms % cycle_ms >= schedule->slot_ms) {
        return "a node spoke outside its slot";
    }
    return antenna->bytes_sent > schedule->slot_bytes ? "a node said more than a slot holds" : NULL;
}

const char *air_send(struct air *air, int64_t now_ms, uint32_t sender, const uint8_t *bytes,
                     size_t length)
{
    for (uint32_t listener = 0; listener < air->antenna_count && !air->antennas[sender].is_mute;
         listener++) {
        if (listener == sender || air->antennas[listener].is_deaf ||
            !air_reaches(air, sender, listener) || happens(air, air->faults.loss)) {
            continue;
        }
        int64_t delay_ms =
            happens(air, air->faults.delay) ? random_below(&air->random, LONGEST_DELAY_MS) : 0;
        launch(air, listener, now_ms + USUAL_DELAY_MS + delay_ms, bytes, length);
        /* Among many vehicles, copies of all their statuses would only cost time. */
        if ((!sender || !listener || listener == sender + 1) &&
            happens(air, air->faults.duplicate)) {
            launch(air, listener,
                   now_ms + USUAL_DELAY_MS + random_below(&air->random, LATEST_COPY_MS), bytes,
                   length);
        }
    }
    return judge(air, now_ms, sender, length);
}

int64_t air_wake_ms(const struct air *air)
{
    return air->flying_count ? air->flying[air->flying_count - 1]->due_ms : INT64_MAX;
}

struct datagram *air_receive(struct air *air, int64_t now_ms)
{
    while (air_wake_ms(air) <= now_ms) {
        struct datagram *datagram = air->flying[--air->flying_count];
        if (!air->antennas[datagram->listener].is_deaf) {
            return datagram;
        }
        free(datagram);
    }
    return NULL;
}

void air_release(struct air *air)
{
    while (air->flying_count > 0) {
        free(air->flying[--air->flying_count]);
    }
    free(air->flying);
}
