/* A running hash of what a simulated fleet does, and when. A change that keeps the behaviour keeps
 * each seed's fingerprints, which makes them the check on a refactoring. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Start from a fingerprint of 0. */
void fingerprint_add(uint64_t *fingerprint, int64_t time_ms, const void *bytes, size_t length);

/* Adds JSON text, leaving out a mission's uid, which differs in every run. */
void fingerprint_add_json(uint64_t *fingerprint, int64_t time_ms, const char *text);
