/* What is asked of every request, whoever sends it. */
#pragma once

#include "fcgi/http/request.h"

/* Refuses outsize headers, other sites' pages and, under --no-auth, other machines. For an allowed
 * origin, it adds the headers that a browser needs. */
bool origin_check_request(struct request *request, struct error *err);
