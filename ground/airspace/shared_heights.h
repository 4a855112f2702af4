/* The ground's small part where vehicles share heights, and keep apart by themselves. */
#pragma once

#include "ground/state.h"

/* Notes what its latest status claims, and when it gives way. */
void traffic_hear(struct ground *ground, struct member *member);

/* Repeats what the silent ones last claimed, for any vehicle that has started since. */
void traffic_tell_of_absentees(struct ground *ground);
