/* Checks where a request comes from, before the caller is identified. */
#pragma once

#include "fcgi/http/request.h"

/* Refuses oversized headers, pages of other sites and, under --no-auth, other machines. For a site
 * in allow-origins, it adds the CORS headers to the reply. */
bool origin_check_request(struct request *request, struct error *err);
