#include "sql/access/users.h"

#include <string.h>

#include "core/base/text.h"
#include "sql/access/roles.h"
#include "sql/db/query.h"

#define SELECT_USER "SELECT id AS userId, name, role, created_at AS createdAt FROM user"

static bool is_valid_name(const char *name)
{
    size_t length = strlen(name);

    for (size_t i = 0; i < length; i++) {
        if ((unsigned char)name[i] < ' ') {
            return false;
        }
    }
    return length > 0 && length <= CALLER_NAME_BYTES && text_is_utf8(name, length) &&
           name[0] != ' ' && name[length - 1] != ' ';
}

static bool check(struct db *db, const struct user *user, struct error *err)
{
    struct user existing = { .name = user->name };

    if (user->role && role_named(user->role) == ROLE_ANYBODY) {
        return FAIL(err, ERROR_INVALID, "bad_role", "a user's role is viewer, operator or admin");
    }
    if (user->name && !is_valid_name(user->name)) {
        return FAIL(err, ERROR_INVALID, "bad_name",
                    "a name is one line of up to %d bytes, with no space at either end",
                    CALLER_NAME_BYTES);
    }
    return users_find(db, &existing, err) &&
           (!existing.id || existing.id == user->id ||
            FAIL(err, ERROR_CONFLICT, "name_taken", "there is a user %s already", user->name));
}

bool users_add(struct db *db, struct user *user, struct error *err)
{
    if (!user->name || !user->role || !*user->password.text) {
        return FAIL(err, ERROR_INVALID, "bad_user", "a user needs a name, a role and a password");
    }
    return check(db, user, err) &&
           db_select_integer(
               db, "INSERT INTO user (name, role, password_hash) VALUES (?, ?, ?) RETURNING id",
               DB_VALUES(db_text(user->name), db_text(user->role), db_text(user->password.text)),
               &user->id, err);
}

bool users_count_admins(struct db *db, int64_t *count, struct error *err)
{
    return db_select_integer(db, "SELECT count(*) FROM user WHERE role = 'admin'", NULL, count,
                             err);
}

static bool change_keeping_an_admin(struct db *db, int64_t id, const char *sql,
                                    const struct db_value *values, struct error *err)
{
    int64_t before = 0;
    int64_t after = 0;

    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = json_discard(users_get(db, id, err)) && users_count_admins(db, &before, err) &&
              db_execute(db, sql, values, err) && users_count_admins(db, &after, err) &&
              (after > 0 || before == 0 ||
               FAIL(err, ERROR_CONFLICT, "last_admin",
                    "that user is the only admin; add another admin first"));
    return db_end(db, ok, err);
}

bool users_change(struct db *db, const struct user *user, struct error *err)
{
    return check(db, user, err) &&
           change_keeping_an_admin(
               db, user->id,
               "UPDATE user SET name = coalesce(?, name), role = coalesce(?, role),"
               " password_hash = coalesce(nullif(?, ''), password_hash) WHERE id = ?",
               DB_VALUES(db_text(user->name), db_text(user->role), db_text(user->password.text),
                         db_integer(user->id)),
               err);
}

bool users_delete(struct db *db, int64_t id, struct error *err)
{
    return change_keeping_an_admin(db, id, "DELETE FROM user WHERE id = ?",
                                   DB_VALUES(db_integer(id)), err);
}

bool users_replace_password(struct db *db, struct user *user, const struct secret_hash *wanted,
                            struct error *err)
{
    bool ok = db_execute(db, "UPDATE user SET password_hash = ? WHERE id = ? AND password_hash = ?",
                         DB_VALUES(db_text(wanted->text), db_integer(user->id),
                                   db_text(user->password.text)),
                         err) &&
              (db_changes(db) > 0 || FAIL(err, ERROR_CONFLICT, "password_changed",
                                          "the password has just been changed by somebody else"));

    user->password = *wanted;
    return ok;
}

json_t *users_list(struct db *db, struct error *err)
{
    return db_select_json(db, SELECT_USER " ORDER BY id", NULL, err);
}

json_t *users_get(struct db *db, int64_t id, struct error *err)
{
    return db_select_by_id(db, SELECT_USER " WHERE id = ?", "user", id, err);
}

bool users_find(struct db *db, struct user *user, struct error *err)
{
    struct db_rows rows = db_query(db, "SELECT id, password_hash FROM user WHERE name = ?",
                                   DB_VALUES(db_text(user->name)));

    if (db_next(&rows)) {
        user->id = db_integer_at(&rows, 0);
        text_copy(user->password.text, sizeof user->password.text, db_text_at(&rows, 1));
    }
    return db_finish(&rows, err);
}

bool users_invite(struct db *db, struct secret *code, struct error *err)
{
    *code = secret_new();

    const struct secret_hash hash = secret_hash(code->text);
    return db_execute(db, "DELETE FROM invitation", NULL, err) &&
           db_execute(db, "INSERT INTO invitation VALUES (?, 1000 * unixepoch('now', '1 day'))",
                      DB_VALUES(db_text(hash.text)), err);
}

bool users_check_invitation(struct db *db, const char *code, struct error *err)
{
    const struct secret_hash hash = secret_hash(code);
    int64_t is_valid;

    return db_select_integer(
               db, "SELECT expires_at > 1000 * unixepoch() FROM invitation WHERE hash = ?",
               DB_VALUES(db_text(hash.text)), &is_valid, err) &&
           (is_valid ||
            FAIL(err, ERROR_FORBIDDEN, "bad_invitation",
                 "this link has been used or has expired; `bandada user invite` prints another"));
}

bool users_add_invited(struct db *db, const char *code, struct user *user, struct error *err)
{
    if (!db_begin(db, err)) {
        return false;
    }
    user->role = role_name(ROLE_ADMIN);
    bool ok = users_check_invitation(db, code, err) && users_add(db, user, err) &&
              db_execute(db, "DELETE FROM invitation", NULL, err);
    return db_end(db, ok, err);
}
