#include "fcgi/access/origin.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

#include "core/base/text.h"
#include "fcgi/http/reply.h"

enum { MAX_HEADER_BYTES = 16 << 10 };

static bool is_loopback(const char *address)
{
    struct in_addr ipv4;
    struct in6_addr ipv6;

    if (inet_pton(AF_INET, address, &ipv4) == 1) {
        return ntohl(ipv4.s_addr) >> 24 == IN_LOOPBACKNET;
    }
    return inet_pton(AF_INET6, address, &ipv6) == 1 && IN6_IS_ADDR_LOOPBACK(&ipv6);
}

/* Guards against DNS rebinding. A hostile page can point its own domain at 127.0.0.1, but the
 * browser then sends that domain as the Host. */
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
    return size <= MAX_HEADER_BYTES ||
           FAIL(err, ERROR_TOO_LARGE, "headers_too_large", "the headers are larger than %d bytes",
                MAX_HEADER_BYTES);
}

static bool check_local(const struct request *request, struct error *err)
{
    const char *host = request_variable(request, "HTTP_HOST");
    bool is_proxied = *request_variable(request, "HTTP_X_FORWARDED_FOR");

    return (is_loopback(request_variable(request, "REMOTE_ADDR")) && !is_proxied &&
            (!*host || is_local_host(host))) ||
           FAIL(err, ERROR_FORBIDDEN, "not_local",
                "with --no-auth, requests must come from this machine and use localhost or "
                "127.0.0.1");
}

/* If we are served over HTTPS, a page that came over HTTP is not ours. An HTTPS page may call us
 * over HTTP, because a proxy may have removed the TLS. If the proxy also changes the host, the
 * origin must match the url setting. */
static bool is_own_origin(const struct request *request, const char *origin)
{
    const char *url = request->worker->settings->url;
    const char *after_scheme = strstr(origin, "://");
    bool is_downgrade =
        *request_variable(request, "HTTPS") && strncmp(origin, "https:", strlen("https:")) != 0;

    if (!after_scheme || is_downgrade) {
        return false;
    }
    return strcasecmp(after_scheme + strlen("://"), request_variable(request, "HTTP_HOST")) == 0 ||
           (url && strncmp(url, origin, strlen(origin)) == 0 && strchr("/", url[strlen(origin)]));
}

/* Browsers send the calling page's site as Origin. Other clients send no Origin, and are
 * allowed. */
static bool check_origin(struct request *request, struct error *err)
{
    const char *origin = request_variable(request, "HTTP_ORIGIN");

    if (!*origin || is_own_origin(request, origin)) {
        return true;
    }
    if (!text_is_item(origin, request->worker->settings->allow_origins, ", ")) {
        return FAIL(err, ERROR_FORBIDDEN, "foreign_origin",
                    "a page of another site may call the API only if the setting allow-origins "
                    "lists that site");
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
