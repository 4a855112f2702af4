/* Identifies the caller by token, session cookie or nginx's sign-in, and checks the caller's
 * role. */
#pragma once

#include "core/base/secret.h"
#include "fcgi/http/request.h"
#include "sql/access/users.h"

/* Fills in request->caller. An anonymous request succeeds, but a request with a wrong token
 * fails. This never waits for a lock on fleet.db. */
bool identity_find(struct request *request, struct error *err);

/* Fails as "sign_in_needed" or "role_needed" unless the caller may use request->route. */
bool identity_check_role(const struct request *request, struct error *err);

/* For a request that lasts: fails if its token has been revoked, its session has ended, or its
 * role has been lowered too far. A database that cannot be read ends no request. */
bool identity_check_again(struct request *request, struct error *err);

/* Opens a session for the user, sets its cookie, and makes the user the request's caller. */
bool identity_open_session(struct request *request, const struct user *user, struct error *err);

/* Makes the caller anonymous. */
void identity_clear(struct request *request);

/* Gives the caller a kind but no role, so that the audit log records the sign-in even if it fails.
 */
void identity_mark_sign_in_attempt(struct request *request);

/* Returns the session key in the request's cookie, or "". */
struct secret identity_cookie(const struct request *request);

/* A key of "" deletes the cookie. */
void identity_set_cookie(struct request *request, const char *key);
