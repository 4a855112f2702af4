#include "ground/cli/server/probe.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/ipc/net.h"

enum { PROBE_TIMEOUT_MS = 1000 };

static int connect_to(int64_t port)
{
    struct sockaddr_in address = net_loopback((uint16_t)port);
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (fd < 0) {
        return -1;
    }
    net_set_timeout(fd, PROBE_TIMEOUT_MS);
    if (connect(fd, (const struct sockaddr *)&address, sizeof address) != 0) {
        close(fd);
        return -1;
    }
    return fd;
}

bool probe_tcp(int64_t port)
{
    int fd = connect_to(port);

    return fd >= 0 && close(fd) == 0;
}

bool probe_socket(const char *path)
{
    struct error err;
    int fd = net_unix_connect(path, PROBE_TIMEOUT_MS, &err);

    return fd >= 0 && close(fd) == 0;
}

bool probe_http(int64_t port)
{
    static const char request[] = "GET /health HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n";
    static const char success[] = "HTTP/1.1 200";
    char reply[4096] = "";
    int fd = connect_to(port);

    if (fd < 0) {
        return false;
    }
    send(fd, request, strlen(request), MSG_NOSIGNAL);
    recv(fd, reply, sizeof reply, MSG_WAITALL);
    close(fd);
    return strncmp(reply, success, strlen(success)) == 0;
}

static bool is_ready(const json_t *status)
{
    return json_is_true(json_object_get(status, "ready"));
}

bool probe_daemon(const struct ipc_peer *peer)
{
    struct error err;
    json_t *status = ipc_call(peer, "status", NULL, PROBE_TIMEOUT_MS, &err);
    bool ready = is_ready(status);

    json_decref(status);
    return ready;
}

bool probe_vehicles(int64_t count)
{
    struct error err;
    json_t *fleet = ipc_call(&IPC_GROUND, "fleet", NULL, PROBE_TIMEOUT_MS, &err);
    json_t *drones = json_object_get(fleet, "drones");
    int64_t ready_count = 0;

    for (size_t i = 0; i < json_array_size(drones); i++) {
        ready_count += is_ready(json_array_get(drones, i));
    }
    json_decref(fleet);
    return ready_count >= count;
}

bool probe_all_landed(void)
{
    struct error err;
    json_t *fleet = ipc_call(&IPC_GROUND, "fleet", NULL, PROBE_TIMEOUT_MS, &err);
    json_t *drones = json_object_get(fleet, "drones");
    bool are_landed = drones;

    for (size_t i = 0; i < json_array_size(drones); i++) {
        are_landed &= !json_is_false(json_object_get(json_array_get(drones, i), "landed"));
    }
    json_decref(fleet);
    return are_landed;
}
