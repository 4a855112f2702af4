#include "sql/access/sessions.h"

#include <ctype.h>

#include "core/base/text.h"
#include "sql/db/query.h"

#define EXPIRY "1000 * unixepoch('now', '30 days')"
#define LATELY "1000 * unixepoch('now', '-5 minutes')"

/* The limit for a user is far the highest, or one stranger could keep an operator out. */
enum { MOST_FOR_BOTH = 5, MOST_FOR_ADDRESS = 30, MOST_FOR_USER = 100 };

/* An unknown name is limited as a known one is, or the limit would tell them apart. It may be a
 * password in the wrong field, so only 16 bits of it are kept. */
static int64_t stand_in_for(const char *name)
{
    uint16_t sum = 0;

    for (; *name; name++) {
        sum = (uint16_t)(31 * sum + tolower((unsigned char)*name));
    }
    return -1 - sum;
}

/* Counted before the password is tried, so that attempts made at once all count. */
static bool admit_attempt(struct db *db, int64_t user_id, const char *address, struct error *err)
{
    const struct db_value user = db_integer(user_id);

    if (!db_execute(db, "DELETE FROM sign_in_attempt WHERE time < " LATELY, NULL, err) ||
        !db_execute(db,
                    "INSERT INTO sign_in_attempt (user_id, address) SELECT ?1, ?2 WHERE ("
                    " SELECT total(user_id = ?1 AND address = ?2) < ?3 AND total(address = ?2) < ?4"
                    "    AND total(user_id = ?1) < ?5 FROM sign_in_attempt)",
                    DB_VALUES(user, db_text(address), db_integer(MOST_FOR_BOTH),
                              db_integer(MOST_FOR_ADDRESS), db_integer(MOST_FOR_USER)),
                    err)) {
        return false;
    }
    return db_changes(db) > 0 || FAIL(err, ERROR_TOO_OFTEN, "too_many_attempts",
                                      "too many wrong passwords; try again in five minutes");
}

static bool refuse_password(struct error *err)
{
    return FAIL(err, ERROR_UNIDENTIFIED, "wrong_password", "the name or the password is wrong");
}

bool sessions_check_password(struct db *db, struct user *user, const char *password,
                             const char *address, struct error *err)
{
    return users_find(db, user, err) &&
           admit_attempt(db, user->id ? user->id : stand_in_for(user->name), address, err) &&
           (password_matches(password, &user->password) || refuse_password(err)) &&
           db_execute(db, "DELETE FROM sign_in_attempt WHERE user_id = ? AND address = ?",
                      DB_VALUES(db_integer(user->id), db_text(address)), err);
}

bool sessions_open(struct db *db, const struct user *user, struct secret *key, struct error *err)
{
    *key = secret_new();

    const struct secret_hash hash = secret_hash(key->text);
    return db_execute(db, "DELETE FROM session WHERE expires_at < 1000 * unixepoch()", NULL, err) &&
           db_execute(
               db,
               "INSERT INTO session SELECT ?, id, " EXPIRY " FROM user"
               " WHERE id = ? AND password_hash = ?",
               DB_VALUES(db_text(hash.text), db_integer(user->id), db_text(user->password.text)),
               err) &&
           (db_changes(db) > 0 || refuse_password(err));
}

bool sessions_renew(struct db *db, const char *key, struct error *err)
{
    const struct secret_hash hash = secret_hash(key);

    return db_execute(db,
                      "UPDATE session SET expires_at = " EXPIRY
                      " WHERE hash = ? AND expires_at < 1000 * unixepoch('now', '29 days')",
                      DB_VALUES(db_text(hash.text)), err);
}

bool sessions_close(struct db *db, const char *key, struct error *err)
{
    const struct secret_hash hash = secret_hash(key);

    return db_execute(db, "DELETE FROM session WHERE hash = ?", DB_VALUES(db_text(hash.text)), err);
}

bool sessions_identify(struct db *db, const char *key, struct caller *caller, struct error *err)
{
    const struct secret_hash hash = secret_hash(key);
    struct db_rows rows = db_query(db,
                                   "SELECT role, name, id FROM session JOIN user ON id = user_id"
                                   " WHERE hash = ? AND expires_at > 1000 * unixepoch()",
                                   DB_VALUES(db_text(hash.text)));

    if (db_next(&rows)) {
        *caller = (struct caller){ role_named(db_text_at(&rows, 0)), "user",
                                   .user_id = db_integer_at(&rows, 2) };
        text_copy(caller->name, sizeof caller->name, db_text_at(&rows, 1));
    }
    return db_finish(&rows, err);
}

bool sessions_count_revocations(struct db *db, int64_t *count, struct error *err)
{
    return db_select_integer(db, "SELECT count FROM revocation", NULL, count, err);
}
