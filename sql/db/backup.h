/* Copies of the two databases, as they were at one moment. */
#pragma once

#include "core/base/error.h"

/* From the working directory into `folder`, while others go on writing. */
bool backup_copy_databases(const char *folder, struct error *err);

/* Checks the copies in `folder`, and readies them for use: missions that were under way are paused
 * and vehicles wait to be released, since the world has moved on. */
bool backup_prepare_restore(const char *folder, struct error *err);
