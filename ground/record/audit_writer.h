/* Writes the audit entries that are not those of accepted commands: command_log.h has those. */
#pragma once

#include "ground/record/store.h"
#include "sql/access/audit.h"

/* Copies the entry. While the store is full, the entry goes to the program's log instead. */
void audit_writer_add(struct store *store, const struct audit_entry *entry);
