/* Builds /openapi.json from the route table and the schemas and parameters in schemas.json. */
#pragma once

#include "fcgi/http/route.h"

/* `routes` ends with a zeroed row. `mount` is the path under which nginx serves the API, or "".
 * Returns a new reference, or NULL on failure. */
json_t *openapi_describe(const struct route *routes, const char *mount, struct error *err);
