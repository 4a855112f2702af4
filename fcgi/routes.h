/* The HTTP API as a table. To add a route, add a row in routes.c and a handler in api/. */
#pragma once

#include "fcgi/http/route.h"

/* The first row that matches a request is used. The table ends with a zeroed row. */
extern const struct route ROUTES[];
