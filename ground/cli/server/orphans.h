/* Ends the processes that a killed server has left behind in the data folder.
 *
 * A server locks run/children.lock, and every process that descends from the server inherits the
 * lock. Holding the lock therefore proves that a process belongs to this folder, which a process id
 * or a name cannot prove. */
#pragma once

#include "core/base/error.h"

/* Ends every holder of the lock, and then takes the lock for this process and its descendants. The
 * caller must have claimed the data folder, so that no holder belongs to a living server. */
bool orphans_end_all(struct error *err);
