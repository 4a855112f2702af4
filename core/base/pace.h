/* Holds a simulated clock back while one of its programs is late for want of a processor. The
 * programs of a simulation keep their pace in shared memory. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"

struct pace;
struct pace_member;

/* One program creates the pace, and the others attach it by its id. */
bool pace_create(struct pace **pace, struct error *err);
bool pace_attach(int id, struct pace **pace, struct error *err);
int pace_id(const struct pace *pace);

/* Takes away the time spent standing still, and sets *is_held if the clock stands still now. */
int64_t pace_time_us(struct pace *pace, int64_t unpaced_us, bool *is_held);

/* Makes this process one that the clock waits for. Returns NULL if every place is taken. */
struct pace_member *pace_join(struct pace *pace);

/* The clock does not run far past `wake_ms` until the member begins its next wait. */
void pace_begin_wait(struct pace_member *member, int64_t wake_ms);
void pace_end_wait(struct pace_member *member);
