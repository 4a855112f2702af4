#include "fcgi/guard.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

#include "core/base/text.h"

static bool is_loopback(const char *address)
{
    struct in_addr four;
    struct in6_addr six;

    if (inet_pton(AF_INET, address, &four) == 1) {
        return ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET;
    }
    return inet_pton(AF_INET6, address, &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six);
}

/* A page can point a name of its own at 127.0.0.1, but cannot make the browser call it by ours. */
static bool is_local_host(const char *host)
{
    bool bracketed = host[0] == '[';
    char name[64];

    text_copy(name, sizeof name, host + bracketed);
    name[strcspn(name, bracketed ? "]" : ":")] = '\0';
    return strcasecmp(name, "localhost") == 0 || is_loopback(name);
}

/* Browsers say which site a request comes from; other clients send no Origin. */
static bool is_own_origin(const char *origin, const char *host)
{
    const char *after_scheme = strstr(origin, "://");

    return !*origin || (after_scheme && strcasecmp(after_scheme + strlen("://"), host) == 0);
}

bool guard_admit(const struct request *request, struct error *err)
{
    const char *host = request_variable(request, "HTTP_HOST");

    if (!is_loopback(request_variable(request, "REMOTE_ADDR")) || (*host && !is_local_host(host))) {
        return FAIL(err, ERROR_FORBIDDEN, "not_local",
                    "with --no-auth, only this machine may call, as localhost or 127.0.0.1");
    }
    return is_own_origin(request_variable(request, "HTTP_ORIGIN"), host) ||
           FAIL(err, ERROR_FORBIDDEN, "foreign_origin", "pages of other sites may not call");
}
