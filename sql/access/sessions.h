/* Being signed in. It is all in the database, since a CGI program remembers nothing. */
#pragma once

#include "core/base/secret.h"
#include "sql/access/roles.h"
#include "sql/access/users.h"
#include "sql/db/db.h"

/* Checks a password, unless there have been too many wrong ones lately. It fills in the id and the
 * hash whenever there is a user of that name. */
bool sessions_check_password(struct db *db, struct user *user, const char *password,
                             const char *address, struct error *err);

/* A session lasts for 30 days from its opening or its renewal. None opens if the user's password
 * has changed since its hash was read. */
bool sessions_open(struct db *db, const struct user *user, struct secret *key, struct error *err);
bool sessions_renew(struct db *db, const char *key, struct error *err);
bool sessions_close(struct db *db, const char *key, struct error *err);

/* Leaves the caller alone unless the session is good. */
bool sessions_identify(struct db *db, const char *key, struct caller *caller, struct error *err);

/* Changes whenever a session ends or a token is revoked. */
bool sessions_count_revocations(struct db *db, int64_t *count, struct error *err);
