/* Limits how many requests each caller may make in a second. nginx's own limit is not used, because
 * it must be configured outside the server block that our snippet goes in. */
#pragma once

#include "fcgi/http/request.h"

/* Fails as "too_many_requests". An anonymous caller is counted by address, and gets a tenth of the
 * rate-limit setting. Every caller may send ten seconds' worth of requests in one burst. */
bool rate_limit_check(struct request *request, struct error *err);
