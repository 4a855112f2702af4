#include "tests/support/sik/pair_links.h"

#include "core/base/memory.h"

/* A USB adapter hands over its bytes about this often. */
enum { READ_PERIOD_MS = 20 };

struct pair_links *pair_links_new(size_t count, struct sik_settings settings, uint64_t seed,
                                  int64_t now_ms)
{
    struct pair_links *links = memory_new(1, sizeof *links);

    links->count = count;
    for (size_t i = 0; i < count; i++) {
        sik_pair_init(&links->links[i].pair, settings, seed * PAIRS_MOST + i, 1000 * now_ms);
    }
    return links;
}

void pair_links_send(struct pair_links *links, size_t index, enum sik_end from, int64_t now_ms,
                     const uint8_t *datagram, size_t length)
{
    uint8_t frame[SLIP_MAX_FRAME];

    sik_pair_write(&links->links[index].pair, from, 1000 * now_ms, frame,
                   slip_frame(datagram, length, frame));
}

int64_t pair_links_wake_ms(int64_t now_ms)
{
    return (now_ms / READ_PERIOD_MS + 1) * READ_PERIOD_MS;
}

/* What is left of a damaged frame may decode with any stamp, so only a likely stamp counts. */
static void time_crossing(struct pair_link *link, int64_t now_ms, size_t length)
{
    enum { LIKELY_WITHIN_MS = 60000 };
    struct mesh_message message;

    if (!mesh_decode(link->readers[SIK_AIR].datagram, length, &message) ||
        now_ms - message.stamp_ms > LIKELY_WITHIN_MS) {
        return;
    }
    if (message.kind == MESH_STATUS && message.sender_id <= PAIRS_MOST) {
        link->repeated[message.sender_id] = message.status;
    } else if (!(link->pair.settings.packet_loss > 0) &&
               now_ms - message.stamp_ms > link->slowest_ms) {
        link->slowest_ms = now_ms - message.stamp_ms;
    }
}

void pair_links_receive(struct pair_links *links, int64_t now_ms, pair_links_handler *handle,
                        void *context)
{
    uint8_t bytes[SIK_OUTPUT_BYTES];

    for (uint32_t id = 1; id <= links->count && now_ms % READ_PERIOD_MS == 0; id++) {
        struct pair_link *link = &links->links[id - 1];
        for (enum sik_end end = SIK_GROUND; end <= SIK_AIR; end++) {
            size_t count = sik_pair_read(&link->pair, end, 1000 * now_ms, bytes);
            for (size_t i = 0; i < count; i++) {
                size_t length = slip_read(&link->readers[end], bytes[i]);
                if (length && end == SIK_AIR) {
                    time_crossing(link, now_ms, length);
                    handle(context, 0, id, link->readers[end].datagram, length);
                } else if (length) {
                    handle(context, id, 0, link->readers[end].datagram, length);
                }
            }
        }
    }
}

const char *pair_links_check(const struct pair_links *links)
{
    for (const struct pair_link *link = links->links; link < links->links + links->count; link++) {
        if (link->pair.settings.air_kbit_s) {
            continue;
        }
        if (link->pair.dropped_bytes) {
            return "a radio's buffer has overflowed";
        }
        if (link->slowest_ms > PAIRS_CROSSING_MS) {
            return "a queue in a radio would delay a stop";
        }
    }
    return NULL;
}
