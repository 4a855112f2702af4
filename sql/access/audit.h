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
};

/* Call this after the action, so that a full disk cannot block a recall. An entry that cannot be
 * stored goes to the program's log instead, as it does if `db` is NULL. Only 60 refusals a minute
 * are kept for each actor. */
void audit_add(struct db *db, const struct audit_entry *entry);

/* Returns the entries, newest first, as a new reference. */
json_t *audit_list(struct db *db, const struct list_filter *filter, struct error *err);
