#include "fcgi/access/origin.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

#include "core/base/text.h"
#include "fcgi/http/reply.h"

enum { MAX_HEADER_BYTES = 16 << 10 };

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

static bool check_size(const struct request *request, struct error *err)
{
    size_t size = 0;

    for (char **variable = transport_variables(&request->transport); *variable; variable++) {
        size += strncmp(*variable, "HTTP_", strlen("HTTP_")) == 0 ? strlen(*variable) : 0;
    }
    return size <= MAX_HEADER_BYTES || FAIL(err, ERROR_TOO_LARGE, "headers_too_large",
                                            "the headers have over %d bytes", MAX_HEADER_BYTES);
}

static bool check_local(const struct request *request, struct error *err)
{
    const char *host = request_variable(request, "HTTP_HOST");
    bool is_relayed = *request_variable(request, "HTTP_X_FORWARDED_FOR");

    return (is_loopback(request_variable(request, "REMOTE_ADDR")) && !is_relayed &&
            (!*host || is_local_host(host))) ||
           FAIL(err, ERROR_FORBIDDEN, "not_local",
                "with --no-auth, only this machine may call, as localhost or 127.0.0.1");
}

/* A page that came over plain HTTP is not ours if we are behind TLS. The other way round, a proxy
 * has taken the TLS off; and one that changes the host too is known by the url setting. */
static bool is_own_origin(const struct request *request, const char *origin)
{
    const char *url = request->worker->settings->url;
    const char *after_scheme = strstr(origin, "://");
    bool is_weaker =
        *request_variable(request, "HTTPS") && strncmp(origin, "https:", strlen("https:")) != 0;

    if (!after_scheme || is_weaker) {
        return false;
    }
    return strcasecmp(after_scheme + strlen("://"), request_variable(request, "HTTP_HOST")) == 0 ||
           (url && strncmp(url, origin, strlen(origin)) == 0 && strchr("/", url[strlen(origin)]));
}

/* Browsers say which site a request comes from; other clients send no Origin. */
static bool check_origin(struct request *request, struct error *err)
{
    const char *origin = request_variable(request, "HTTP_ORIGIN");

    if (!*origin || is_own_origin(request, origin)) {
        return true;
    }
    if (!text_is_item(origin, request->worker->settings->allow_origins, ", ")) {
        return FAIL(
            err, ERROR_FORBIDDEN, "foreign_origin",
            "pages of other sites may not call, unless the setting allow-origins names them");
    }
    request->is_cross_origin = true;
    reply_add_headers(
        request,
        "Access-Control-Allow-Origin: %s\r\n"
        "Access-Control-Allow-Methods: GET, POST, PUT, PATCH, DELETE\r\n"
        "Access-Control-Allow-Headers: Authorization, Content-Type, "
        "Idempotency-Key, Last-Event-ID\r\n"
        "Access-Control-Expose-Headers: Content-Disposition, Next-Cursor, Retry-After\r\n"
        "Vary: Origin\r\n",
        origin);
    return true;
}

bool origin_check_request(struct request *request, struct error *err)
{
    return check_size(request, err) &&
           (!request->worker->settings->no_auth || check_local(request, err)) &&
           check_origin(request, err);
}
