/* How often each caller may ask. nginx's own limit needs a line outside the server block. */
#pragma once

#include "fcgi/http/request.h"

/* A stranger, known by address, gets a tenth of the setting. Ten seconds' worth may come at once.
 */
bool rate_limit_check(struct request *request, struct error *err);
