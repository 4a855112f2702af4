/* Stores telemetry in a scratch folder through ingest's own code, with no broker. Task N belongs to
 * mission N, and has drone N and sensor N. Whatever a message names is registered. */
#pragma once

#include "ingest/intake.h"
#include "tests/support/scratch.h"

struct sample_feed {
    struct scratch scratch;
    struct intake intake;
    struct inbox inbox;
};

/* Opens the scratch folder's databases. A failure in any of these functions ends the program. */
void sample_feed_open(struct sample_feed *feed, struct scratch scratch);
void sample_feed_close(struct sample_feed *feed); /* also removes the folder */

/* Queues a message with this time and these other members, in which ' stands for ". */
void sample_feed_add(struct sample_feed *feed, enum stream_kind kind, int id, int64_t time_ms,
                     const char *format, ...) __attribute__((format(printf, 5, 6)));

void sample_feed_commit(struct sample_feed *feed);

/* Opens another connection, as a program other than ingest has. */
struct db *sample_feed_connect(const struct sample_feed *feed, const char *name,
                               struct db *(*open)(const char *path, struct error *err));
