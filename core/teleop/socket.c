#include "core/teleop/socket.h"

#include <zmq.h>

#include "core/base/memory.h"

static void set_option(void *socket, int option, int value)
{
    zmq_setsockopt(socket, option, &value, sizeof value);
}

void *teleop_socket_new(void *context)
{
    enum { PING_MS = 500, DEAD_MS = 1500, HANDSHAKE_MS = 3000, MAX_QUEUED = 64 };
    /* This is well above our own limit, because exceeding it drops the connection and not only the
     * message. */
    const int64_t largest_frame = 65536;
    void *socket = memory_require(zmq_socket(context, ZMQ_PAIR));

    set_option(socket, ZMQ_LINGER, 0);
    set_option(socket, ZMQ_IMMEDIATE, 1);
    set_option(socket, ZMQ_HEARTBEAT_IVL, PING_MS);
    set_option(socket, ZMQ_HEARTBEAT_TIMEOUT, DEAD_MS);
    set_option(socket, ZMQ_HANDSHAKE_IVL, HANDSHAKE_MS);
    set_option(socket, ZMQ_SNDHWM, MAX_QUEUED);
    set_option(socket, ZMQ_RCVHWM, MAX_QUEUED);
    zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &largest_frame, sizeof largest_frame);
    return socket;
}

void *teleop_connect(void *context, const char *address, const struct teleop_keys *own,
                     const char *vehicle_key, struct error *err)
{
    void *socket = teleop_socket_new(context);

    if (vehicle_key) {
        zmq_setsockopt(socket, ZMQ_CURVE_SERVERKEY, vehicle_key, TELEOP_KEY_LENGTH);
        zmq_setsockopt(socket, ZMQ_CURVE_PUBLICKEY, own->public_key, TELEOP_KEY_LENGTH);
        zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, own->secret_key, TELEOP_KEY_LENGTH);
    }
    if (zmq_connect(socket, address) != 0) {
        error_set(err, ERROR_INVALID, "bad_address", "cannot connect to %s: %s", address,
                  zmq_strerror(zmq_errno()));
        zmq_close(socket);
        return NULL;
    }
    return socket;
}

bool teleop_send(void *socket, const struct teleop_message *message)
{
    struct buffer frames[TELEOP_MAX_FRAMES];
    size_t count = teleop_encode(message, frames);
    bool ok = true;

    for (size_t i = 0; i < count; i++) {
        int flags = ZMQ_DONTWAIT | (i + 1 < count ? ZMQ_SNDMORE : 0);
        ok = ok &&
             zmq_send(socket, frames[i].data ? frames[i].data : "", frames[i].length, flags) >= 0;
        buffer_free(&frames[i]);
    }
    return ok;
}

enum teleop_arrival teleop_receive(void *socket, struct teleop_message *message, int *connection,
                                   struct error *err)
{
    zmq_msg_t parts[TELEOP_MAX_FRAMES + 1]; /* the last entry absorbs any excess frames */
    struct teleop_frame frames[COUNT_OF(parts)];
    size_t count = 0;

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        zmq_msg_init(&parts[i]);
    }
    for (bool has_more = true; has_more;) {
        size_t at = count < TELEOP_MAX_FRAMES ? count : TELEOP_MAX_FRAMES;
        if (zmq_msg_recv(&parts[at], socket, ZMQ_DONTWAIT) < 0) {
            break;
        }
        frames[at] = (struct teleop_frame){ zmq_msg_data(&parts[at]), zmq_msg_size(&parts[at]) };
        has_more = zmq_msg_more(&parts[at]);
        count++;
    }
    enum teleop_arrival arrival = TELEOP_NOTHING;
    if (count > 0) {
        *connection = zmq_msg_get(&parts[0], ZMQ_SRCFD);
        arrival = teleop_decode(frames, count, message, err) ? TELEOP_VALID : TELEOP_FAULTY;
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        zmq_msg_close(&parts[i]);
    }
    return arrival;
}

struct pollfd teleop_pollfd(void *socket)
{
    struct pollfd watched = { -1, POLLIN, 0 };

    if (socket) {
        zmq_getsockopt(socket, ZMQ_FD, &watched.fd, &(size_t){ sizeof watched.fd });
    }
    return watched;
}
