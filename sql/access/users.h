/* The users who sign in with a password. Functions that return JSON return a new reference, or NULL
 * on failure. */
#pragma once

#include "core/base/json.h"
#include "core/base/secret.h"
#include "sql/db/db.h"

/* In users_change, a field that is NULL or empty keeps its stored value. */
struct user {
    int64_t id;
    const char *name;
    const char *role;
    struct secret_hash password;
};

bool users_add(struct db *db, struct user *user, struct error *err);

/* Both fail as "last_admin" if no admin would be left. A new password ends the user's sessions. */
bool users_change(struct db *db, const struct user *user, struct error *err);
bool users_delete(struct db *db, int64_t id, struct error *err);

/* Stores `wanted` as the password's hash, and copies it to `user->password`. Fails if the stored
 * hash is not `user->password`, because somebody else has changed it meanwhile. */
bool users_replace_password(struct db *db, struct user *user, const struct secret_hash *wanted,
                            struct error *err);

json_t *users_list(struct db *db, struct error *err);
json_t *users_get(struct db *db, int64_t id, struct error *err);

/* Fills in the id and the password hash of `user->name`. An unknown name is no failure, and leaves
 * them unchanged. */
bool users_find(struct db *db, struct user *user, struct error *err);
bool users_count_admins(struct db *db, int64_t *count, struct error *err);

/* Creates a code with which one admin can be added within a day. It replaces any earlier code. */
bool users_invite(struct db *db, struct secret *code, struct error *err);
bool users_check_invitation(struct db *db, const char *code, struct error *err);
bool users_add_invited(struct db *db, const char *code, struct user *user, struct error *err);
