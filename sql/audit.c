#include "sql/audit.h"

#include "core/base/log.h"
#include "core/base/text.h"
#include "sql/query.h"

enum { MOST_ENTRIES = 1000000 };

struct excerpt {
    char text[500];
};

/* On one line, so that nobody can forge the next. */
static struct excerpt excerpt_of(const char *text)
{
    struct excerpt excerpt;

    text_copy(excerpt.text, sizeof excerpt.text, text ? text : "");
    for (char *letter = excerpt.text; *letter; letter++) {
        if ((unsigned char)*letter < ' ') {
            *letter = ' ';
        }
    }
    return excerpt;
}

static bool store(struct db *db, const struct db_value *values, struct error *err)
{
    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = db_execute(db,
                         "INSERT INTO audit (actor, address, action, detail, refusal)"
                         " VALUES (?, ?, ?, nullif(?, ''), nullif(?, ''))",
                         values, err) &&
              db_execute(db, "DELETE FROM audit WHERE id <= last_insert_rowid() - ?",
                         DB_VALUES(db_integer(MOST_ENTRIES)), err);
    return db_end(db, ok, err);
}

void audit_add(struct db *db, const struct audit_entry *entry)
{
    const struct excerpt actor = excerpt_of(entry->actor);
    const struct excerpt action = excerpt_of(entry->action);
    const struct excerpt detail = excerpt_of(entry->detail);
    const struct excerpt refusal = excerpt_of(entry->refusal);
    struct error err;

    if (!db || !store(db,
                      DB_VALUES(db_text(actor.text), db_text(entry->address), db_text(action.text),
                                db_text(detail.text), db_text(refusal.text)),
                      &err)) {
        log_warning("not in the audit log, which cannot be written: %s: %s %s %s", actor.text,
                    action.text, detail.text, refusal.text);
    }
}

json_t *audit_list(struct db *db, const struct list_filter *filter, struct error *err)
{
    return db_select_json(
        db,
        "SELECT id AS auditId, time, actor, address, action, detail, refusal FROM audit"
        " WHERE id < coalesce(?1, 1e18) AND (?2 IS NULL OR"
        "  instr(lower(printf('%s %s %s %s', actor, address, action, detail)), lower(?2)))"
        " ORDER BY id DESC LIMIT ?3",
        DB_VALUES(db_optional(filter->after_id), db_text(filter->search),
                  db_integer(filter->limit)),
        err);
}
