#include "fcgi/http/route.h"

enum { JSON_BODY = 128 << 10 };

int route_status(const struct route *route)
{
    if (route->status) {
        return route->status;
    }
    return route->gives ? HTTP_OK : HTTP_NO_CONTENT;
}

size_t route_max_body(const struct route *route)
{
    if (route->max_body) {
        return route->max_body;
    }
    return route->takes ? JSON_BODY : 0;
}
