/* Answers questions about the field, in order of arrival. For each question, a thread loads the
 * inputs, and then a child process runs the model unless the cache has the answer. The loop itself
 * waits for neither. */
#pragma once

#include <poll.h>

#include "core/base/clock.h"
#include "core/ipc/server.h"
#include "ingest/field/cache.h"

struct asker {
    /* Called once, perhaps from estimator_ask itself. `answer` is NULL after a failure. It must not
     * call the estimator. */
    void (*tell)(const struct asker *asker, const struct answer *answer, const struct error *err);
    void *context;
    struct ipc_ticket ticket; /* If it is set, the question is dropped when its client hangs up. */

    bool is_background; /* Nobody waits, so the model runs at the lowest priority. */
    /* If the field is stale and its inputs still have this digest, the answer has no body. */
    uint64_t known_digest;
};

struct estimator;

/* Borrows both. Returns NULL with *err filled in. */
struct estimator *estimator_open(const struct clock *clock, struct models *models,
                                 struct error *err);
void estimator_close(struct estimator *estimator);

/* Takes over the question. */
void estimator_ask(struct estimator *estimator, struct question *question,
                   const struct asker *asker);

enum { ESTIMATOR_DESCRIPTORS = 4 };

/* Fills in what to wait for before the next step, and returns the longest wait. */
int64_t estimator_watch(const struct estimator *estimator,
                        struct pollfd watched[ESTIMATOR_DESCRIPTORS]);
void estimator_step(struct estimator *estimator);

/* Returns a new object, which counts the questions by how they were answered. */
json_t *estimator_counts(const struct estimator *estimator);
