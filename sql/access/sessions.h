/* The sessions of signed-in users, and the limit on wrong passwords. All of the state is in
 * fleet.db, because a CGI program keeps nothing between requests. */
#pragma once

#include "core/base/secret.h"
#include "sql/access/roles.h"
#include "sql/access/users.h"
#include "sql/db/db.h"

/* Checks the password of `user->name`. Fails as "too_many_attempts" after too many recent wrong
 * passwords. If the user exists, its id and hash are filled in even on failure. */
bool sessions_check_password(struct db *db, struct user *user, const char *password,
                             const char *address, struct error *err);

/* A session lasts for 30 days after it is opened or renewed. Opening fails if the password has
 * changed since `user->password` was read. */
bool sessions_open(struct db *db, const struct user *user, struct secret *key, struct error *err);
bool sessions_renew(struct db *db, const char *key, struct error *err);
bool sessions_close(struct db *db, const char *key, struct error *err);

/* An unknown or expired key is no failure, and leaves *caller unchanged. */
bool sessions_identify(struct db *db, const char *key, struct caller *caller, struct error *err);

/* The count rises whenever a session ends or a token is revoked. */
bool sessions_count_revocations(struct db *db, int64_t *count, struct error *err);
