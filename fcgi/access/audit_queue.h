/* Writes audit entries to fleet.db from a thread that runs only while there are entries. An entry
 * that cannot be written yet, because the database is locked or the disk is full, is tried again.
 */
#pragma once

#include "sql/access/audit.h"

/* Copies the entry, notes the present time in it, and never waits. If the queue is full, the entry
 * goes to the program's log instead. Refusals may fill only half of the queue. */
void audit_queue_add(const struct audit_entry *entry);

/* Waits until the entries that have been added so far are stored. It gives up after a second, and
 * at once if the latest write has failed. */
void audit_queue_wait(void);

/* Call before the program exits. Makes a last attempt to store the entries, and writes those that
 * are left to the program's log. */
void audit_queue_flush(void);
