/* Records a `bandada` command in the audit log. */
#pragma once

#include "core/base/error.h"
#include "core/ipc/client.h"

/* Remembers the command line and who runs it. Call this before the process changes its user. */
void cli_audit_begin(int argc, char **argv);

/* Writes the entry to fleet.db in the working directory. `err` is read only if `ok` is false. A
 * failure to write is logged, and does not fail the command. */
void cli_audit_record(bool ok, const struct error *err);

/* The entry for a command that the ground records itself. */
struct ipc_audit cli_audit_entry(void);
