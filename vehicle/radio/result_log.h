/* Keeps a vehicle's unsent results in a file, so that they survive a restart. The file grows by one
 * line for each batch of new results, and by a line that says how many the ground has stored. It is
 * written afresh only now and then, to drop the old lines. Nothing waits for the disk. */
#pragma once

#include "core/base/buffer.h"
#include "core/results/batch.h"
#include "vehicle/common/config.h"
#include "vehicle/common/repeated_job.h"

/* Results are numbered in the order in which they were made. A zeroed list is empty. */
struct result_list {
    struct result *results; /* oldest first */
    size_t count;
    size_t capacity;
    uint64_t first_number;
};

void result_list_add(struct result_list *list, const struct result *result);
void result_list_drop_oldest(struct result_list *list, size_t count);

struct result_log {
    struct text_store store;
    const struct result_list *list;

    uint64_t first_number; /* the file has the results from this number ... */
    uint64_t end_number;   /* ... up to this one, if the latest save succeeds */
    size_t file_bytes;
    bool needs_rewrite; /* the file may end in a torn line */
    bool has_failed;
    int64_t due_ms;

    struct repeated_job saving;
    struct buffer text; /* this and the next two belong to the job while the job runs */
    bool is_rewrite;
    bool is_saved;
};

/* Fills the empty list with what an earlier run has left. The log then follows the list. */
void result_log_open(struct result_log *log, struct text_store store, struct result_list *list);
void result_log_release(struct result_log *log);

/* Saves any change, at most once a second. Call it regularly. */
void result_log_tend(struct result_log *log, int64_t now_ms);
