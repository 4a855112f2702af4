/* Who changed or commanded what. */
#pragma once

#include "core/base/json.h"
#include "sql/db/db.h"
#include "sql/db/list_filter.h"

/* The texts may be any bytes, and are cut to length. */
struct audit_entry {
    const char *actor;
    const char *address; /* may be NULL, like the last two */
    const char *action;
    const char *detail;
    const char *refusal;
};

/* It follows the deed, since a full disk must not stop a recall. What cannot be stored is logged.
 * Past 60 a minute, one actor's refusals are left out. `db` may be NULL. */
void audit_add(struct db *db, const struct audit_entry *entry);

/* Newest first. */
json_t *audit_list(struct db *db, const struct list_filter *filter, struct error *err);
