/* Copies the two databases for a backup, and prepares such copies to be restored. */
#pragma once

#include "core/base/error.h"

/* Copies the databases from the working directory into `folder`. The copies are consistent with
 * each other, even while the server is writing. Fails unless the copies pass the checks of a
 * restore. */
bool backup_copy_databases(const char *folder, struct error *err);

/* Checks the copies in `folder`, and makes them safe to use. Their flight state is out of date, so
 * unfinished missions are paused and every vehicle must be released again. Sessions and invitations
 * are deleted. */
bool backup_prepare_restore(const char *folder, struct error *err);
