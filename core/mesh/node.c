#include "core/mesh/node.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"

/* The authentication tag is the message's last field: number 15, a fixed64. On the wire that is one
 * byte of protobuf field header, followed by the tag. */
enum { TAG_FIELD_HEADER = 15 << 3 | 1, TAG_BYTES = 8, TAG_FIELD_BYTES = 1 + TAG_BYTES };

/* The greatest age of an accepted message. It is long enough for a slow link, and short enough that
 * a delayed order is never flown. */
enum { FRESH_MS = 5000 };

/* Fragments are repeated for this long, which leaves time to finish while the message is fresh. */
enum { REPEAT_FRAGMENTS_MS = 3500 };

enum { FRAGMENT_OVERHEAD = 48, SMALLEST_FRAGMENT = 16, BEACON_BYTES = 56 };

void mesh_join(struct mesh_node *node, const struct mesh_config *config, uint32_t id,
               int64_t since_ms)
{
    *node = (struct mesh_node){
        .config = *config,
        .id = id,
        .turns = tdma_join(&config->schedule, id, since_ms),
        .whole_bytes =
            (size_t)config->schedule.slot_bytes - (id == MESH_GROUND_ID ? BEACON_BYTES : 0),
    };
    for (size_t i = 0; i < COUNT_OF(node->peers); i++) {
        node->peers[i].stamp_ms = since_ms;
    }
}

void mesh_leave(struct mesh_node *node)
{
    for (size_t i = 0; i < COUNT_OF(node->peers); i++) {
        free(node->peers[i].pieces);
    }
}

/* The tag is keyed BLAKE2b, truncated. A short tag is enough, because a forger can test a guess
 * only by transmitting it. */
static void make_tag(const struct mesh_key *key, const uint8_t *bytes, size_t length,
                     uint8_t tag[TAG_BYTES])
{
    uint8_t digest[crypto_generichash_BYTES_MIN];

    crypto_generichash(digest, sizeof digest, bytes, length, key->bytes, sizeof key->bytes);
    memcpy(tag, digest, TAG_BYTES);
}

bool mesh_begin_turn(struct mesh_node *node, int64_t now_ms)
{
    int64_t budget = tdma_begin_turn(&node->turns, now_ms);

    if (budget > 0) {
        node->bytes_left = (size_t)budget;
        node->turn_began_ms = now_ms;
        node->has_overrun = false;
        /* Timestamps only increase, unless the clock has been set back by more than FRESH_MS. */
        node->stamp_ms =
            node->stamp_ms < now_ms || node->stamp_ms > now_ms + FRESH_MS ? now_ms : node->stamp_ms;
    }
    return budget > 0;
}

static size_t encode_from_this_node(const struct mesh_node *node, struct mesh_message message,
                                    uint8_t *datagram)
{
    message.sender_id = node->id;
    message.stamp_ms = node->stamp_ms;
    return mesh_encode(&message, datagram);
}

/* The program may have stalled since the turn began, so this reads the clock again. */
static size_t room_now(const struct mesh_node *node, int64_t grace_ms)
{
    const struct mesh_air *air = &node->config.air;
    int64_t elapsed_ms = air->elapsed_ms ? air->elapsed_ms(air->context) : 0;
    size_t room =
        (size_t)tdma_bytes_left(&node->turns, node->turn_began_ms + elapsed_ms - grace_ms);

    return room < node->bytes_left ? room : node->bytes_left;
}

static bool sign_and_send(struct mesh_node *node, uint8_t *datagram, size_t length)
{
    if (length + TAG_FIELD_BYTES > node->bytes_left) {
        return false;
    }
    datagram[length] = TAG_FIELD_HEADER;
    make_tag(&node->config.key, datagram, length, datagram + length + 1);
    /* A message that was made to fit a moment ago may use the first half of the guard time. */
    if (length + TAG_FIELD_BYTES > room_now(node, node->config.schedule.guard_ms / 2)) {
        node->has_overrun = true;
        return false;
    }
    node->bytes_left -= length + TAG_FIELD_BYTES;
    node->stamp_ms++;
    node->config.air.send(node->config.air.context, datagram, length + TAG_FIELD_BYTES);
    return true;
}

static bool send_fragment(struct mesh_node *node)
{
    struct mesh_outgoing *whole = &node->outgoing;
    struct mesh_message message = { MESH_FRAGMENT,
                                    .piece = { (uint32_t)whole->stamp_ms, whole->done,
                                               .whole_length = whole->length } };
    uint8_t datagram[MESH_MAX_DATAGRAM];
    size_t room = room_now(node, 0);

    if (room < FRAGMENT_OVERHEAD + SMALLEST_FRAGMENT) {
        node->has_overrun |= node->bytes_left >= FRAGMENT_OVERHEAD + SMALLEST_FRAGMENT;
        return false;
    }
    size_t space = room - FRAGMENT_OVERHEAD;
    space = space < MESH_MAX_FRAGMENT ? space : MESH_MAX_FRAGMENT;
    message.piece.length =
        whole->length - whole->done < space ? whole->length - whole->done : space;
    memcpy(message.piece.bytes, whole->bytes + whole->done, message.piece.length);
    whole->done += message.piece.length;
    return sign_and_send(node, datagram, encode_from_this_node(node, message, datagram));
}

int64_t mesh_bytes_left_after(const struct mesh_node *node, const struct mesh_message *message)
{
    uint8_t datagram[MESH_MAX_DATAGRAM];
    size_t room = room_now(node, 0);
    size_t space = room < sizeof datagram ? room : sizeof datagram;

    return (int64_t)space -
           (int64_t)(encode_from_this_node(node, *message, datagram) + TAG_FIELD_BYTES);
}

bool mesh_fits(const struct mesh_node *node, const struct mesh_message *message)
{
    return mesh_bytes_left_after(node, message) >= 0;
}

bool mesh_fits_unfragmented(const struct mesh_node *node, const struct mesh_message *message)
{
    uint8_t datagram[MESH_MAX_DATAGRAM];

    return encode_from_this_node(node, *message, datagram) + TAG_FIELD_BYTES <= node->whole_bytes &&
           mesh_fits(node, message);
}

/* A message that cannot fit beside the beacon must go in fragments, or it would never go. Receipts
 * do not count, because they come and go. */
static void note_beacon(struct mesh_node *node, const struct mesh_beacon *beacon, size_t length)
{
    if (beacon->receipt_count == 0) {
        int64_t room = node->config.schedule.slot_bytes - (int64_t)length;
        int64_t usual_room = node->config.schedule.slot_bytes - BEACON_BYTES;
        node->whole_bytes = (size_t)(room < usual_room ? room : usual_room);
    }
}

bool mesh_is_filling_gaps(const struct mesh_node *node, const struct mesh_message *message)
{
    const struct mesh_outgoing *whole = &node->outgoing;
    struct mesh_message as_sent = *message;
    uint8_t datagram[MESH_MAX_DATAGRAM];

    as_sent.sender_id = node->id;
    as_sent.stamp_ms = whole->stamp_ms;
    return llabs(node->stamp_ms - whole->stamp_ms) < REPEAT_FRAGMENTS_MS &&
           mesh_encode(&as_sent, datagram) == whole->length &&
           memcmp(datagram, whole->bytes, whole->length) == 0;
}

static void choose_outgoing(struct mesh_node *node, const struct mesh_message *message,
                            const uint8_t *datagram, size_t length)
{
    struct mesh_outgoing *whole = &node->outgoing;
    bool is_order = message->kind == MESH_ORDER;
    bool is_work =
        is_order && (message->order.kind == ORDER_MEASURE || message->order.kind == ORDER_SWARM);
    bool is_sent = whole->is_repeat || whole->done == whole->length;

    if (mesh_is_filling_gaps(node, message)) {
        whole->is_repeat = is_sent;
        whole->done %= whole->length;
    } else if (is_sent || (whole->is_work && is_order && !is_work)) {
        *whole = (struct mesh_outgoing){ .length = length,
                                         .stamp_ms = node->stamp_ms,
                                         .is_work = is_work };
        memcpy(whole->bytes, datagram, length);
    }
}

bool mesh_send(struct mesh_node *node, const struct mesh_message *message)
{
    uint8_t datagram[MESH_MAX_DATAGRAM];
    size_t length = encode_from_this_node(node, *message, datagram);

    if (message->kind == MESH_BEACON) {
        note_beacon(node, &message->beacon, length + TAG_FIELD_BYTES);
    }
    if (length + TAG_FIELD_BYTES <= node->whole_bytes || message->kind == MESH_BEACON) {
        return sign_and_send(node, datagram, length);
    }
    choose_outgoing(node, message, datagram, length);
    return send_fragment(node);
}

bool mesh_send_whole(struct mesh_node *node, const struct mesh_message *message)
{
    uint8_t datagram[MESH_MAX_DATAGRAM];

    return sign_and_send(node, datagram, encode_from_this_node(node, *message, datagram));
}

static bool has_valid_tag(const struct mesh_node *node, const uint8_t *datagram, size_t length)
{
    uint8_t tag[TAG_BYTES];

    if (length <= TAG_FIELD_BYTES || datagram[length - TAG_FIELD_BYTES] != TAG_FIELD_HEADER) {
        return false;
    }
    make_tag(&node->config.key, datagram, length - TAG_FIELD_BYTES, tag);
    return sodium_memcmp(tag, datagram + length - TAG_BYTES, TAG_BYTES) == 0;
}

/* A sender repeats its fragments, so a later copy may fill the gap that a lost fragment has left.
 */
static bool reassemble(struct mesh_peer *peer, struct mesh_message *message)
{
    const struct mesh_fragment *piece = &message->piece;
    struct mesh_fragments *whole = peer->pieces =
        peer->pieces ? peer->pieces : memory_new(1, sizeof *whole);
    uint32_t sender_id = message->sender_id;

    if (piece->whole_id != peer->whole_id || piece->whole_length != whole->length ||
        whole->done == whole->length) {
        *whole = (struct mesh_fragments){ .length = piece->whole_length };
        peer->whole_id = piece->whole_id;
    }
    if (piece->offset > whole->length || piece->length > whole->length - piece->offset) {
        return false;
    }
    memcpy(whole->bytes + piece->offset, piece->bytes, piece->length);
    for (size_t i = piece->offset; i < piece->offset + piece->length; i++) {
        whole->done += !whole->has_byte[i];
        whole->has_byte[i] = true;
    }
    return whole->done == whole->length && mesh_decode(whole->bytes, whole->length, message) &&
           message->kind != MESH_FRAGMENT && message->sender_id == sender_id;
}

static bool is_fresh(const struct mesh_message *message, int64_t now_ms)
{
    return message->kind == MESH_BEACON || llabs(message->stamp_ms - now_ms) <= FRESH_MS;
}

static bool receive_original_schema(struct mesh_node *node, const uint8_t *datagram, size_t length,
                                    struct mesh_message *message)
{
    bool admitted = node->config.admits_original_schema && mesh_decode(datagram, length, message) &&
                    !message->sender_id;

    node->counts.accepted += admitted;
    node->counts.garbage += !admitted;
    return admitted;
}

bool mesh_receive(struct mesh_node *node, int64_t now_ms, const uint8_t *datagram, size_t length,
                  struct mesh_message *message)
{
    if (!has_valid_tag(node, datagram, length)) {
        return receive_original_schema(node, datagram, length, message);
    }
    if (!mesh_decode(datagram, length, message) || !message->sender_id ||
        message->sender_id > MESH_GROUND_ID) {
        node->counts.garbage++;
        return false;
    }
    struct mesh_peer *peer = &node->peers[message->sender_id];
    if (message->sender_id == node->id) {
        return message->kind == MESH_STATUS && is_fresh(message, now_ms);
    }
    if (message->stamp_ms <= peer->stamp_ms || !is_fresh(message, now_ms)) {
        node->counts.stale++;
        return false;
    }
    peer->stamp_ms = message->stamp_ms;
    node->counts.accepted++;
    node->counts.from_vehicles += message->sender_id != MESH_GROUND_ID;
    return message->kind != MESH_FRAGMENT ||
           (reassemble(peer, message) && is_fresh(message, now_ms));
}
