#include "core/mqtt/batch.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "core/mqtt/mark.h"

enum { READ_BYTES = 32 << 10, KEPT_BYTES = 8 * READ_BYTES };

/* The first byte of a packet has its type, and a PUBLISH packet's flags. */
enum { TYPE_BITS = 0xf0, QOS_2_BIT = 0x04, QOS_1_BIT = 0x02, RETAIN_BIT = 0x01 };

enum { MAX_LENGTH_BYTES = 4 };

/* From 2.1 on, the library itself reads ahead. */
bool mqtt_batch_suits(struct mosquitto *client)
{
    return !mosquitto_ssl_get(client) && mosquitto_lib_version(NULL, NULL, NULL) < 2001000;
}

/* Reads one of MQTT's variable-length integers. Returns how many bytes it has, or 0 if it does not
 * end within `size` bytes or within the longest form. */
static size_t read_length(const uint8_t *bytes, size_t size, size_t *length)
{
    *length = 0;
    for (size_t i = 0; i < size && i < MAX_LENGTH_BYTES; i++) {
        *length |= (size_t)(bytes[i] & 0x7f) << (7 * i);
        if (bytes[i] < 0x80) {
            return i + 1;
        }
    }
    return 0;
}

struct packet {
    uint8_t first_byte;
    uint8_t *body; /* NULL unless the whole packet is there */
    size_t length;
    bool is_malformed;
};

static struct packet packet_at(uint8_t *start, const uint8_t *end)
{
    struct packet packet = { .first_byte = *start };
    size_t available = (size_t)(end - start) - 1;
    size_t used = read_length(start + 1, available, &packet.length);

    packet.is_malformed = !used && available >= MAX_LENGTH_BYTES;
    packet.body = used && packet.length <= available - used ? start + 1 + used : NULL;
    return packet;
}

static bool is_ours(uint8_t first_byte)
{
    return (first_byte & (TYPE_BITS | QOS_2_BIT)) == CMD_PUBLISH;
}

/* The body has the topic, a packet id at QoS 1, the properties and the payload. We allow the broker
 * no topic aliases, so the topic is never empty. */
static bool deliver(struct mqtt_batch *batch, const struct packet *packet, mqtt_receiver *receive,
                    void *context)
{
    uint8_t *body = packet->body;
    size_t topic_length = packet->length >= 2 ? (size_t)body[0] << 8 | body[1] : 0;
    size_t topic_end = 2 + topic_length;
    size_t next = topic_end + (packet->first_byte & QOS_1_BIT ? 2 : 0);
    size_t properties = 0;
    size_t used =
        next < packet->length ? read_length(body + next, packet->length - next, &properties) : 0;

    next += used;
    if (!topic_length || !used || properties > packet->length - next ||
        mosquitto_validate_utf8((const char *)body + 2, (int)topic_length) != MOSQ_ERR_SUCCESS) {
        return false;
    }
    if (packet->first_byte & QOS_1_BIT) {
        const uint8_t puback[] = { CMD_PUBACK, 2, body[topic_end], body[topic_end + 1] };
        buffer_append(&batch->acknowledgements, puback, sizeof puback);
    }
    const struct mqtt_message message = {
        .topic = (const char *)body + 2,
        .payload = (const char *)body + next + properties,
        .length = packet->length - next - properties,
        .retained = packet->first_byte & RETAIN_BIT,
        .is_marked = mqtt_mark_is_in_bytes(body + next, properties),
    };
    body[topic_end] = '\0';
    receive(context, &message);
    return true;
}

/* Delivers the whole messages from *next on, and moves *next past them. */
static enum mqtt_batch_result deliver_all(struct mqtt_batch *batch, uint8_t **next,
                                          const uint8_t *end, mqtt_receiver *receive, void *context)
{
    while (*next < end && is_ours(**next)) {
        const struct packet packet = packet_at(*next, end);
        if (packet.is_malformed || (packet.body && !deliver(batch, &packet, receive, context))) {
            return BATCH_MALFORMED;
        }
        if (!packet.body) {
            break;
        }
        *next = packet.body + packet.length;
    }
    return BATCH_READ;
}

enum mqtt_batch_result mqtt_batch_read(struct mqtt_batch *batch, int socket, mqtt_receiver *receive,
                                       void *context)
{
    struct buffer *received = &batch->received;
    uint8_t *fresh = (uint8_t *)buffer_reserve(received, READ_BYTES);
    uint8_t *start = (uint8_t *)received->data;
    /* The bytes stay on the socket until we know that they are not the library's. */
    ssize_t count = recv(socket, fresh, READ_BYTES, MSG_PEEK | MSG_DONTWAIT);

    if (count <= 0) {
        return count < 0 && (errno == EAGAIN || errno == EINTR) ? BATCH_WAITING : BATCH_OTHER;
    }
    uint8_t *end = fresh + count;
    if (!is_ours(*start)) {
        /* If the library stopped inside a packet, we could not tell where the next packet starts.
         */
        return packet_at(start, end).body ? BATCH_OTHER : BATCH_UNUSUAL;
    }
    uint8_t *next = start;
    enum mqtt_batch_result result = deliver_all(batch, &next, end, receive, context);
    end = next < end && !is_ours(*next) ? next : end;
    /* On a TCP socket, MSG_TRUNC discards the bytes without copying them again. */
    if (recv(socket, fresh, (size_t)(end - fresh), MSG_TRUNC | MSG_DONTWAIT) != end - fresh) {
        result = BATCH_MALFORMED;
    }
    received->length = (size_t)(end - next);
    if (next > start) {
        memmove(start, next, received->length);
    }
    if (received->length == 0 && received->capacity > KEPT_BYTES) {
        buffer_free(received);
    }
    return result;
}

bool mqtt_batch_acknowledge(struct mqtt_batch *batch, int socket)
{
    struct buffer *unsent = &batch->acknowledgements;
    ssize_t count = unsent->length
                        ? send(socket, unsent->data, unsent->length, MSG_DONTWAIT | MSG_NOSIGNAL)
                        : 0;

    /* If the connection has failed, the next read notices. */
    if (count > 0) {
        unsent->length -= (size_t)count;
        memmove(unsent->data, unsent->data + count, unsent->length);
    }
    return unsent->length == 0;
}

bool mqtt_batch_wants_write(const struct mqtt_batch *batch)
{
    return batch->acknowledgements.length > 0;
}

void mqtt_batch_reset(struct mqtt_batch *batch)
{
    buffer_free(&batch->received);
    buffer_free(&batch->acknowledgements);
}
