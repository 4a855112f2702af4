#include "ground/cli/server/ports.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/ipc/net.h"

/* Ports are picked below the range that the kernel uses for outgoing connections. Such a connection
 * could otherwise take the port before the child binds it, or while the child restarts. */
enum { LOWEST_PICK = 15000, PICK_RANGE = 17000, MAX_PICKS = 100 };

/* If the port is not free, errno says why. */
static bool is_free(int type, int64_t port)
{
    struct sockaddr_in address = net_loopback((uint16_t)port);
    int fd = socket(AF_INET, type | SOCK_CLOEXEC, 0);
    int reuse = type == SOCK_STREAM; /* as the servers do, to ignore TIME_WAIT */

    if (fd < 0) {
        return false;
    }
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse);
    bool bound = bind(fd, (const struct sockaddr *)&address, sizeof address) == 0;
    close(fd);
    return bound;
}

static bool pick(int type, int count, int stride, int64_t *first, struct error *err)
{
    for (int attempt = 0; attempt < MAX_PICKS; attempt++) {
        int free_count = 0;
        *first = LOWEST_PICK + arc4random_uniform(PICK_RANGE);
        while (free_count < count && is_free(type, *first + (int64_t)free_count * stride)) {
            free_count++;
        }
        if (free_count == count) {
            return true;
        }
    }
    return FAIL_ERRNO(err, "cannot find a free port");
}

bool ports_check_or_pick_tcp(int64_t *port, const char *flag, struct error *err)
{
    if (*port == 0) {
        return pick(SOCK_STREAM, 1, 1, port, err);
    }
    if (is_free(SOCK_STREAM, *port)) {
        return true;
    }
    if (errno == EADDRINUSE) {
        return FAIL(err, ERROR_CONFLICT, "port_busy",
                    "port %" PRId64 " is in use; choose another with %s, or 0 for any free one",
                    *port, flag);
    }
    return FAIL_ERRNO(err, "cannot listen on port %" PRId64 " (%s)", *port, flag);
}

bool ports_pick_udp(int count, int stride, int64_t *first, struct error *err)
{
    return pick(SOCK_DGRAM, count, stride, first, err);
}
