/* People who sign in with a password. */
#pragma once

#include "core/base/json.h"
#include "core/base/secret.h"
#include "sql/db/db.h"

/* In a change, what is NULL or empty stays as it was. */
struct user {
    int64_t id;
    const char *name;
    const char *role;
    struct secret_hash password;
};

bool users_add(struct db *db, struct user *user, struct error *err);

/* Neither leaves a server without an admin. A new password ends the user's sessions. */
bool users_change(struct db *db, const struct user *user, struct error *err);
bool users_delete(struct db *db, int64_t id, struct error *err);

/* From the hash in `user`, if it is still that one, to `wanted`, which `user` then has. */
bool users_replace_password(struct db *db, struct user *user, const struct secret_hash *wanted,
                            struct error *err);

json_t *users_list(struct db *db, struct error *err);
json_t *users_get(struct db *db, int64_t id, struct error *err);

/* Fills in the id and the password of the one with `user->name`, or leaves them empty. */
bool users_find(struct db *db, struct user *user, struct error *err);
bool users_count_admins(struct db *db, int64_t *count, struct error *err);

/* A code that makes one admin, within a day. It replaces any earlier one. */
bool users_invite(struct db *db, struct secret *code, struct error *err);
bool users_check_invitation(struct db *db, const char *code, struct error *err);
bool users_add_invited(struct db *db, const char *code, struct user *user, struct error *err);
