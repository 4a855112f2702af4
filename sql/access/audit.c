#include "sql/access/audit.h"

#include <string.h>

#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/base/secret.h"
#include "core/base/text.h"
#include "sql/db/query.h"

enum { MAX_ENTRIES = 1000000, MAX_REFUSALS_PER_MINUTE = 60, IDS_PER_QUERY = 10000 };

struct excerpt {
    char text[500];
};

/* Masks anything that looks like a token, because a user may have typed the token instead of its
 * name. */
static void mask_secrets(char *text)
{
    enum { SECRET_LENGTH = sizeof(struct secret) - 1 };

    while (*text) {
        size_t run = strspn(text, "0123456789abcdef");
        if (run >= SECRET_LENGTH) {
            memset(text, '*', run);
        }
        text += run ? run : 1;
    }
}

/* Control characters become spaces, so that a line break cannot be used to forge another entry. */
static struct excerpt excerpt_of(const char *text)
{
    struct excerpt excerpt;

    text_copy(excerpt.text, sizeof excerpt.text, text ? text : "");
    for (char *letter = excerpt.text; *letter; letter++) {
        if ((unsigned char)*letter < ' ') {
            *letter = ' ';
        }
    }
    mask_secrets(excerpt.text);
    return excerpt;
}

void audit_copy_text(char *target, size_t size, const char *text)
{
    text_copy(target, size, excerpt_of(text).text);
}

bool audit_store(struct db *db, const struct audit_entry *entry, struct error *err)
{
    const struct excerpt actor = excerpt_of(entry->actor);
    const struct excerpt action = excerpt_of(entry->action);
    const struct excerpt detail = excerpt_of(entry->detail);
    const struct excerpt refusal = excerpt_of(entry->refusal);
    int64_t time_ms = entry->time_ms ? entry->time_ms : clock_now_ms(&(struct clock){ .rate = 1 });

    if (!db_begin(db, err)) {
        return false;
    }
    bool ok =
        db_execute(db,
                   "INSERT INTO audit (actor, address, action, detail, refusal, time)"
                   " SELECT ?1, ?2, ?3, nullif(?4, ''), nullif(?5, ''), ?7 WHERE ?5 = '' OR ?6 > ("
                   "  SELECT total(actor = ?1 AND refusal NOT NULL AND time > ?7 - 60000)"
                   "  FROM (SELECT * FROM audit ORDER BY id DESC LIMIT 1000))",
                   DB_VALUES(db_text(actor.text), db_text(entry->address), db_text(action.text),
                             db_text(detail.text), db_text(refusal.text),
                             db_integer(MAX_REFUSALS_PER_MINUTE), db_integer(time_ms)),
                   err) &&
        db_execute(db, "DELETE FROM audit WHERE id <= (SELECT max(id) FROM audit) - ?",
                   DB_VALUES(db_integer(MAX_ENTRIES)), err);
    return db_end(db, ok, err);
}

void audit_add(struct db *db, const struct audit_entry *entry)
{
    struct error err;

    if (!db || !audit_store(db, entry, &err)) {
        log_warning("the audit log cannot be written, so this entry is logged here: %s: %s %s %s",
                    excerpt_of(entry->actor).text, excerpt_of(entry->action).text,
                    excerpt_of(entry->detail).text, excerpt_of(entry->refusal).text);
    }
}

static json_t *list_below(struct db *db, int64_t id, const char *search, int64_t limit,
                          struct error *err)
{
    return db_select_json(
        db,
        "SELECT id AS auditId, time, actor, address, action, detail, refusal FROM audit"
        " WHERE id < ?1 AND id >= ?1 - ?2 AND (?3 IS NULL OR"
        "  instr(lower(printf('%s %s %s %s', actor, address, action, detail)), lower(?3)))"
        " ORDER BY id DESC LIMIT ?4",
        DB_VALUES(db_integer(id), db_integer(IDS_PER_QUERY), db_text(search), db_integer(limit)),
        err);
}

/* The log is searched in short ranges of ids, because the ground cannot write to fleet.db while a
 * statement is reading it. */
json_t *audit_list(struct db *db, const struct list_filter *filter, struct error *err)
{
    json_t *entries = json_array();
    int64_t below = 0;
    bool ok =
        db_select_integer(db, "SELECT min(coalesce(?, 1e18), coalesce(max(id), 0) + 1) FROM audit",
                          DB_VALUES(db_optional(filter->after_id)), &below, err);
    int64_t oldest = below - MAX_ENTRIES;
    int64_t wanted = filter->limit;

    for (; ok && wanted > 0 && below > 1 && below > oldest; below -= IDS_PER_QUERY) {
        json_t *found = list_below(db, below, filter->search, wanted, err);
        wanted -= (int64_t)json_array_size(found);
        json_array_extend(entries, found);
        ok = json_discard(found);
    }
    return json_keep_if(ok, entries);
}
