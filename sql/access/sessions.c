#include "sql/access/sessions.h"

#include <ctype.h>

#include "core/base/text.h"
#include "sql/db/query.h"

#define EXPIRY "1000 * unixepoch('now', '30 days')"
#define FIVE_MINUTES_AGO "1000 * unixepoch('now', '-5 minutes')"

/* The wrong passwords allowed in five minutes. The limit for a user from all addresses is by far
 * the highest, so that one attacker cannot lock an operator out. */
enum { MAX_PER_USER_AND_ADDRESS = 5, MAX_PER_ADDRESS = 30, MAX_PER_USER = 100 };

/* An unknown name is rate-limited like a known name, so that the limit does not reveal which users
 * exist. The name may be a password typed in the wrong field, so only a 16-bit hash of it is
 * stored. */
static int64_t id_for_unknown_name(const char *name)
{
    uint16_t sum = 0;

    for (; *name; name++) {
        sum = (uint16_t)(31 * sum + tolower((unsigned char)*name));
    }
    return -1 - sum;
}

/* The attempt is counted before the password is checked, so that parallel attempts cannot exceed
 * the limit. */
static bool count_attempt(struct db *db, int64_t user_id, const char *address, struct error *err)
{
    const struct db_value user = db_integer(user_id);

    if (!db_execute(db, "DELETE FROM sign_in_attempt WHERE time < " FIVE_MINUTES_AGO, NULL, err) ||
        !db_execute(db,
                    "INSERT INTO sign_in_attempt (user_id, address) SELECT ?1, ?2 WHERE ("
                    " SELECT total(user_id = ?1 AND address = ?2) < ?3 AND total(address = ?2) < ?4"
                    "    AND total(user_id = ?1) < ?5 FROM sign_in_attempt)",
                    DB_VALUES(user, db_text(address), db_integer(MAX_PER_USER_AND_ADDRESS),
                              db_integer(MAX_PER_ADDRESS), db_integer(MAX_PER_USER)),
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
           count_attempt(db, user->id ? user->id : id_for_unknown_name(user->name), address, err) &&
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
