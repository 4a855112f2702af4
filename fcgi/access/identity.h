/* Who is calling, and whether that is enough for the route. */
#pragma once

#include "core/base/secret.h"
#include "fcgi/http/request.h"

/* Fills in request->caller. A stranger is no failure, but a token that is wrong is one. */
bool identity_find(struct request *request, struct error *err);
bool identity_check_role(const struct request *request, struct error *err);

/* The session's key in the cookie, or "". */
struct secret identity_cookie(const struct request *request);

/* "" takes the cookie away. */
void identity_set_cookie(struct request *request, const char *key);
