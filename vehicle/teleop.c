#include "vehicle/teleop.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <zmq.h>

#include "core/base/clock.h"
#include "core/base/json.h"
#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/ipc/net.h"
#include "core/teleop/discovery.h"
#include "vehicle/common/repeated_job.h"
#include "vehicle/teleop_auth.h"

#define MONITOR "inproc://monitor"

enum { PAIR, DEPARTURES, DISCOVERY, AUTH };
enum {
    EXPIRY_MS = 500,
    BEAT_PERIOD_MS = 1000,
    MOST_MESSAGES_PER_CALL = 64,
    FAULTS_LOGGED_PER_BEAT = 50
};

/* Moves carry no timestamp. A controller that was cut off delivers its old moves in a burst, so
 * moves are ignored for a moment after a connection begins or a stall ends. */
enum { QUARANTINE_MS = 150, MOVES_IN_A_STREAM = 3 };

struct teleop {
    struct teleop_config config;
    struct teleop_keys keys;
    struct teleop_keys ground_keys;
    struct teleop_identity identity;
    struct sockaddr_in address;
    void *context;
    void *sockets[DISCOVERY];
    struct teleop_auth *auth;
    int discovery_fd;
    uint32_t own_address;
    struct repeated_job address_search;
    uint32_t found_address; /* belongs to the job while the job runs */

    int connection;   /* the controller's connection; -1 for none */
    int64_t moved_ms; /* of the latest move; 0 once it has expired */
    bool is_pressed;
    size_t move_count; /* since input last expired */
    bool has_stalled;  /* input stopped in mid-stream, so the controller was not just idle */
    int64_t served_ms;
    int64_t trusted_from_ms;
    int64_t beat_ms;
    int fault_count; /* since the last beat */
    bool has_more;
};

static bool bind_pair(struct teleop *teleop, struct error *err)
{
    void *pair = teleop->sockets[PAIR] = teleop_socket_new(teleop->context);
    char endpoint[64];

    if (!teleop->config.is_keyless) {
        zmq_setsockopt(pair, ZMQ_CURVE_SERVER, &(int){ 1 }, sizeof(int));
        zmq_setsockopt(pair, ZMQ_CURVE_SECRETKEY, teleop->keys.secret_key, TELEOP_KEY_LENGTH);
    }
    zmq_socket_monitor(pair, MONITOR, ZMQ_EVENT_DISCONNECTED);
    teleop->sockets[DEPARTURES] = memory_require(zmq_socket(teleop->context, ZMQ_PAIR));
    zmq_connect(teleop->sockets[DEPARTURES], MONITOR);

    snprintf(endpoint, sizeof endpoint, "tcp://%s:%d", inet_ntoa(teleop->address.sin_addr),
             ntohs(teleop->address.sin_port));
    if (zmq_bind(pair, endpoint) != 0) {
        return FAIL_ERRNO(err, "cannot listen on %s", endpoint);
    }
    zmq_getsockopt(pair, ZMQ_LAST_ENDPOINT, endpoint, &(size_t){ sizeof endpoint });
    teleop->address.sin_port = htons((uint16_t)strtol(strrchr(endpoint, ':') + 1, NULL, 10));
    return true;
}

/* If the socket is bound to every address, this finds the address of the first network that is
 * up. It is asked repeatedly, because a network may come up late. The kernel can keep the
 * caller waiting while a network driver is busy, so this is a job. */
static void find_own_address(void *context)
{
    struct teleop *teleop = context;
    uint32_t address = ntohl(teleop->address.sin_addr.s_addr);
    struct ifaddrs *all;

    if (address == INADDR_ANY && getifaddrs(&all) == 0) {
        for (const struct ifaddrs *each = all; each && address == INADDR_ANY;
             each = each->ifa_next) {
            if (each->ifa_addr && each->ifa_addr->sa_family == AF_INET &&
                (each->ifa_flags & IFF_RUNNING) && !(each->ifa_flags & IFF_LOOPBACK)) {
                address = ntohl(((const struct sockaddr_in *)each->ifa_addr)->sin_addr.s_addr);
            }
        }
        freeifaddrs(all);
    }
    teleop->found_address = address;
}

static void take_own_address(void *context)
{
    struct teleop *teleop = context;

    teleop->own_address = teleop->found_address;
}

struct teleop *teleop_open(const struct teleop_config *config, struct error *err)
{
    struct teleop *teleop = memory_new(1, sizeof *teleop);

    *teleop = (struct teleop){ *config,
                               teleop_keys_of(&config->fleet_key, config->vehicle_id),
                               teleop_keys_of(&config->fleet_key, MESH_GROUND_ID),
                               .context = memory_require(zmq_ctx_new()),
                               .discovery_fd = -1,
                               .connection = -1 };
    teleop->identity = teleop_identity_of(&teleop->keys, config->name);
    zmq_ctx_set(teleop->context, ZMQ_BLOCKY, false);
    teleop->auth = teleop_auth_open(teleop->context, teleop->ground_keys.public_key,
                                    config->controllers, config->runner);
    if (!net_parse_listener(config->address, &teleop->address, err) || !bind_pair(teleop, err)) {
        teleop_close(teleop);
        return NULL;
    }
    if ((teleop->discovery_fd = net_udp_bind(&teleop->address, err)) < 0) {
        log_warning("controllers cannot discover this vehicle: %s", err->message);
    }
    repeated_job_init(
        &teleop->address_search, config->runner,
        (struct repeated_job_steps){ NULL, find_own_address, take_own_address, teleop });
    find_own_address(teleop);
    take_own_address(teleop);
    return teleop;
}

void teleop_close(struct teleop *teleop)
{
    if (!teleop) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(teleop->sockets); i++) {
        zmq_close(teleop->sockets[i]);
    }
    teleop_auth_close(teleop->auth);
    zmq_ctx_term(teleop->context);
    if (teleop->discovery_fd >= 0) {
        close(teleop->discovery_fd);
    }
    free(teleop);
}

void teleop_watch(const struct teleop *teleop, struct pollfd watched[TELEOP_WATCHED_COUNT])
{
    for (size_t i = 0; i < DISCOVERY; i++) {
        watched[i] = teleop_pollfd(teleop ? teleop->sockets[i] : NULL);
    }
    watched[AUTH] = teleop_auth_pollfd(teleop ? teleop->auth : NULL);
    watched[DISCOVERY] = (struct pollfd){ teleop ? teleop->discovery_fd : -1, POLLIN, 0 };
}

static void send_to_controller(struct teleop *teleop, const char *text)
{
    struct teleop_message message = { teleop->identity, TELEOP_ALERT, .count = text != NULL };

    message.payloads[0].alert.time_s = time(NULL);
    text_copy(message.payloads[0].alert.message, sizeof message.payloads[0].alert.message,
              text ? text : "");
    teleop_send(teleop->sockets[PAIR], &message);
    teleop->has_more = true; /* sending may have consumed the socket's poll event */
}

void teleop_alert(struct teleop *teleop, const char *text)
{
    if (teleop) {
        send_to_controller(teleop, text);
    }
}

/* The program can stall at any moment, so this is also called after each message has been read. */
static void notice_own_stall(struct teleop *teleop)
{
    int64_t now_ms = monotonic_ms();

    if (now_ms - teleop->served_ms >= EXPIRY_MS) {
        teleop->trusted_from_ms = now_ms + QUARANTINE_MS;
    }
    teleop->served_ms = now_ms;
}

static void take_message(struct teleop *teleop, const struct teleop_message *message,
                         int connection, struct vehicle *vehicle, int64_t now_ms)
{
    bool has_moves = message->type == TELEOP_MOVE && message->count > 0;
    bool is_new = connection != teleop->connection;

    notice_own_stall(teleop);
    if (is_new) {
        teleop->connection = connection;
        vehicle_hear_controller(vehicle, now_ms, message->sender.name);
    }
    if (is_new || (has_moves && teleop->has_stalled)) {
        teleop->trusted_from_ms = monotonic_ms() + QUARANTINE_MS;
        teleop->has_stalled = false;
    }
    for (size_t i = 0; has_moves && monotonic_ms() >= teleop->trusted_from_ms && i < message->count;
         i++) {
        teleop->moved_ms = monotonic_ms();
        teleop->move_count++;
        teleop->is_pressed = !teleop_is_neutral(&message->payloads[i].move);
        vehicle_hear_move(vehicle, now_ms, &message->payloads[i].move);
    }
}

static void hear_controller(struct teleop *teleop, struct vehicle *vehicle, int64_t now_ms)
{
    struct teleop_message message;
    struct error err;
    int connection;

    teleop->has_more = true;
    for (int i = 0; i < MOST_MESSAGES_PER_CALL && teleop->has_more; i++) {
        enum teleop_arrival arrival =
            teleop_receive(teleop->sockets[PAIR], &message, &connection, &err);
        teleop->has_more = arrival != TELEOP_NOTHING;
        if (arrival == TELEOP_VALID) {
            take_message(teleop, &message, connection, vehicle, now_ms);
        } else if (arrival == TELEOP_FAULTY && teleop->fault_count++ < FAULTS_LOGGED_PER_BEAT) {
            log_warning("a controller's message is dropped: %s", err.message);
        }
    }
}

/* Disconnections are also reported for controllers that were turned away because the socket was in
 * use. Those are ignored. */
static void hear_departures(struct teleop *teleop, struct vehicle *vehicle, int64_t now_ms)
{
    uint8_t event[sizeof(uint16_t) + sizeof(int32_t)];
    int32_t connection;

    while (zmq_recv(teleop->sockets[DEPARTURES], event, sizeof event, ZMQ_DONTWAIT) ==
           sizeof event) {
        memcpy(&connection, event + sizeof(uint16_t), sizeof connection);
        zmq_recv(teleop->sockets[DEPARTURES], NULL, 0,
                 ZMQ_DONTWAIT); /* discard the address frame */
        if (connection == teleop->connection) {
            hear_controller(teleop, vehicle, now_ms); /* read its last messages first */
            teleop->connection = -1;
            teleop->moved_ms = 0;
            vehicle_hear_controller(vehicle, now_ms, NULL);
        }
    }
}

static void answer_discovery(const struct teleop *teleop, const struct vehicle *vehicle)
{
    char question[DISCOVERY_BYTES];
    struct sockaddr_in asker;
    ssize_t length = recvfrom(teleop->discovery_fd, question, sizeof question, 0,
                              (struct sockaddr *)&asker, &(socklen_t){ sizeof asker });

    if (length != DISCOVERY_BYTES ||
        memcmp(question, DISCOVERY_QUESTION, strlen(DISCOVERY_QUESTION)) != 0) {
        return;
    }
    const struct mesh_status status = vehicle_status(vehicle);
    json_t *answer =
        json_pack("{s:s, s:s, s:i, s:s*, s:s, s:b, s:f, s:o*}", "Name", teleop->identity.name, "Id",
                  teleop->identity.id, "droneId", status.vehicle_id, "key",
                  teleop->config.is_keyless ? NULL : teleop->keys.public_key, "mode",
                  vehicle_mode_name(status.mode), "landed", status.landed, "height",
                  round(10 * status.position.height_m) / 10, "battery",
                  json_real_unless_nan(status.battery_pct));
    char *text = json_to_text(answer);

    sendto(teleop->discovery_fd, text, strnlen(text, DISCOVERY_BYTES), 0, (struct sockaddr *)&asker,
           sizeof asker);
    free(text);
    json_decref(answer);
}

static void beat(struct teleop *teleop, struct vehicle *vehicle)
{
    if (teleop->fault_count > FAULTS_LOGGED_PER_BEAT) {
        log_warning("%d more messages were dropped", teleop->fault_count - FAULTS_LOGGED_PER_BEAT);
    }
    teleop->fault_count = 0;
    teleop->beat_ms = monotonic_ms() + BEAT_PERIOD_MS;
    send_to_controller(teleop, NULL);
    repeated_job_request(&teleop->address_search);
    vehicle_set_teleop(vehicle,
                       (struct mesh_teleop){ teleop->own_address, ntohs(teleop->address.sin_port),
                                             teleop->config.is_keyless });
}

void teleop_serve(struct teleop *teleop, const struct pollfd watched[TELEOP_WATCHED_COUNT],
                  struct vehicle *vehicle, int64_t now_ms)
{
    if (!teleop) {
        return;
    }
    /* Expiry is checked first. If this program was stalled, the moves that are waiting are old. */
    if (teleop->moved_ms && monotonic_ms() - teleop->moved_ms >= EXPIRY_MS) {
        teleop->moved_ms = 0;
        teleop->has_stalled = teleop->is_pressed || teleop->move_count >= MOVES_IN_A_STREAM;
        teleop->move_count = 0;
        vehicle_hear_move(vehicle, now_ms, NULL);
    }
    notice_own_stall(teleop);
    /* A ZeroMQ socket wakes poll only after it has been read empty, so each is also read at every
     * beat. */
    bool is_due = monotonic_ms() >= teleop->beat_ms;
    if (is_due) {
        beat(teleop, vehicle);
    }
    teleop_auth_serve(teleop->auth, watched[AUTH].revents || is_due);
    if (watched[DEPARTURES].revents || is_due) {
        hear_departures(teleop, vehicle, now_ms);
    }
    if (watched[PAIR].revents || teleop->has_more) {
        hear_controller(teleop, vehicle, now_ms);
    }
    if (watched[DISCOVERY].revents) {
        answer_discovery(teleop, vehicle);
    }
}
