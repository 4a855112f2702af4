#include "core/ipc/net.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/base/text.h"

struct sockaddr_in net_loopback(uint16_t port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET,
        .sin_port = htons(port),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
}

static bool resolve(const char *host, struct in_addr *address, struct error *err)
{
    const struct addrinfo wanted = { .ai_family = AF_INET };
    struct addrinfo *found;
    int problem = getaddrinfo(host, NULL, &wanted, &found);

    if (problem) {
        return FAIL(err, problem == EAI_AGAIN ? ERROR_UNAVAILABLE : ERROR_INVALID, "bad_address",
                    "cannot find the host '%s': %s", host, gai_strerror(problem));
    }
    *address = ((const struct sockaddr_in *)found->ai_addr)->sin_addr;
    freeaddrinfo(found);
    return true;
}

static bool parse_port(const char *text, int lowest_port, struct sockaddr_in *address,
                       struct error *err)
{
    const char *colon = strrchr(text, ':');
    int64_t port;

    if (!text_to_integer(colon ? colon + 1 : text, &port) || port < lowest_port ||
        port > UINT16_MAX) {
        return FAIL(err, ERROR_INVALID, "bad_address",
                    "'%s' is not HOST:PORT with a port from 1 to 65535", text);
    }
    *address = net_loopback((uint16_t)port);
    return true;
}

bool net_check_address(const char *text, struct error *err)
{
    return parse_port(text, 1, &(struct sockaddr_in){ 0 }, err);
}

static bool parse(const char *text, int lowest_port, struct sockaddr_in *address, struct error *err)
{
    const char *colon = strrchr(text, ':');

    if (!parse_port(text, lowest_port, address, err)) {
        return false;
    }
    if (!colon) {
        return true;
    }
    char *host = text_format("%.*s", (int)(colon - text), text);
    bool ok = resolve(host, &address->sin_addr, err);
    free(host);
    return ok;
}

bool net_parse_address(const char *text, struct sockaddr_in *address, struct error *err)
{
    return parse(text, 1, address, err);
}

bool net_parse_listener(const char *text, struct sockaddr_in *address, struct error *err)
{
    return parse(text, 0, address, err);
}

static int close_and_fail(int fd)
{
    if (fd >= 0) {
        close(fd);
    }
    return -1;
}

int net_udp_bind(const struct sockaddr_in *address, struct error *err)
{
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (fd < 0 || bind(fd, (const struct sockaddr *)address, sizeof *address) != 0) {
        error_set_errno(err, "cannot listen on UDP port %d", ntohs(address->sin_port));
        return close_and_fail(fd);
    }
    return fd;
}

static bool unix_address(const char *path, struct sockaddr_un *address, struct error *err)
{
    *address = (struct sockaddr_un){ .sun_family = AF_UNIX };
    if (strlen(path) >= sizeof address->sun_path) {
        return FAIL(err, ERROR_INVALID, "bad_address",
                    "a socket's path is limited to %zu bytes, and this path is longer: %s",
                    sizeof address->sun_path - 1, path);
    }
    memcpy(address->sun_path, path, strlen(path));
    return true;
}

int net_unix_listen(const char *path, struct error *err)
{
    struct sockaddr_un address;
    struct stat status;

    if (!unix_address(path, &address, err)) {
        return -1;
    }
    int existing = net_unix_connect(path, 1000, err);
    if (existing >= 0) {
        error_set(err, ERROR_CONFLICT, "socket_busy", "another program is listening on %s", path);
        return close_and_fail(existing);
    }
    if (lstat(path, &status) == 0 && S_ISSOCK(status.st_mode)) {
        unlink(path);
    }

    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || bind(fd, (const struct sockaddr *)&address, sizeof address) != 0 ||
        chmod(path, 0660) != 0 || listen(fd, SOMAXCONN) != 0) {
        error_set_errno(err, "cannot listen on %s", path);
        return close_and_fail(fd);
    }
    return fd;
}

void net_set_timeout(int fd, int timeout_ms)
{
    struct timeval timeout = { .tv_sec = timeout_ms / 1000, .tv_usec = timeout_ms % 1000 * 1000L };

    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
}

int net_unix_connect(const char *path, int timeout_ms, struct error *err)
{
    struct sockaddr_un address;

    if (!unix_address(path, &address, err)) {
        return -1;
    }
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0) {
        net_set_timeout(fd, timeout_ms);
    }
    if (fd < 0 || connect(fd, (const struct sockaddr *)&address, sizeof address) != 0) {
        error_set_errno(err, "cannot connect to %s", path);
        return close_and_fail(fd);
    }
    return fd;
}
