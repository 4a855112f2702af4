/* Who is calling, and whether that is enough for the route. */
#pragma once

#include "core/base/secret.h"
#include "fcgi/http/request.h"
#include "sql/access/users.h"

/* Fills in request->caller. A stranger is no failure, but a token that is wrong is one. */
bool identity_find(struct request *request, struct error *err);
bool identity_check_role(const struct request *request, struct error *err);

/* Opens a session for the user, sets its cookie, and makes the user the request's caller. */
bool identity_open_session(struct request *request, const struct user *user, struct error *err);

/* Makes the caller anonymous. */
void identity_clear(struct request *request);

/* Gives the caller a kind but no role, so that the audit log records the sign-in even if it fails.
 */
void identity_mark_sign_in_attempt(struct request *request);

/* The session's key in the cookie, or "". */
struct secret identity_cookie(const struct request *request);

/* "" takes the cookie away. */
void identity_set_cookie(struct request *request, const char *key);
