/* The audit log: who changed or commanded what. */
#pragma once

#include "core/base/json.h"
#include "sql/db/db.h"
#include "sql/db/list_filter.h"

/* The texts may hold any bytes. Long texts are truncated. */
struct audit_entry {
    const char *actor;
    const char *address; /* `address`, `detail` and `refusal` may be NULL */
    const char *action;
    const char *detail;
    const char *refusal;
    int64_t time_ms; /* when it happened, by the system's clock; 0 for the present */
};

/* Call this after the action, so that a full disk cannot block a recall. An entry that cannot be
 * stored goes to the program's log instead, as it does if `db` is NULL. Only 60 refusals a minute
 * are kept for each actor. */
void audit_add(struct db *db, const struct audit_entry *entry);

/* Like audit_add, for a caller that tries again: an entry that cannot be stored is not logged. */
bool audit_store(struct db *db, const struct audit_entry *entry, struct error *err);

/* Copies one of an entry's texts, which may be NULL, as it would be stored: without secrets. */
void audit_copy_text(char *target, size_t size, const char *text);

/* Returns the entries, newest first, as a new reference. */
json_t *audit_list(struct db *db, const struct list_filter *filter, struct error *err);
