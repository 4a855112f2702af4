/* Publishes the field of each magnitude on PREFIX/field/MAGNITUDE: every few seconds while it has
 * fresh readings, and once more when it turns stale. The pace is in real time, so a fast simulation
 * costs no more. */
#pragma once

#include "core/settings/settings.h"
#include "ingest/field/estimator.h"

struct field_publisher;

/* Borrows both. The broker is not called until there is something to publish. */
struct field_publisher *field_publisher_open(const struct settings *settings,
                                             struct estimator *estimator);
void field_publisher_close(struct field_publisher *publisher);

/* What to wait for before the next step, which must come within a second. */
struct pollfd field_publisher_pollfd(const struct field_publisher *publisher);
void field_publisher_step(struct field_publisher *publisher);

/* Returns the topic, which the caller frees. A byte that a topic level cannot hold is written as in
 * a URL, and so is '%'. */
char *field_topic(const char *prefix, const char *magnitude);
