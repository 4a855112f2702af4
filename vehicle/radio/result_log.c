#include "vehicle/radio/result_log.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"

/* A line is "NUMBER ID BYTES" for a batch whose first result has that number, or only "NUMBER" to
 * say that the results before that number are stored. */

enum { SAVE_PERIOD_MS = 1000 };

/* The file is written afresh at the first size if few results are waiting, or else at the second.
 */
enum { TIDY_BYTES = 64 << 10, MAX_BYTES = 2 << 20 };

void result_list_add(struct result_list *list, const struct result *result)
{
    list->results =
        memory_grow(list->results, &list->capacity, list->count + 1, sizeof *list->results);
    list->results[list->count++] = *result;
}

void result_list_drop_oldest(struct result_list *list, size_t count)
{
    if (count > 0) {
        list->count -= count;
        list->first_number += count;
        memmove(list->results, list->results + count, list->count * sizeof *list->results);
    }
}

static void compose_text(void *context)
{
    struct result_log *log = context;
    const struct result_list *list = log->list;
    char digits[2 * MESH_MAX_BATCH + 1];
    struct batch batch;

    log->is_rewrite = log->needs_rewrite ||
                      log->file_bytes > (list->count <= BATCH_MAX_RESULTS ? TIDY_BYTES : MAX_BYTES);
    log->text.length = 0;
    buffer_append_text(&log->text, "");
    if (!log->is_rewrite && log->first_number != list->first_number) {
        buffer_append_format(&log->text, "%" PRIu64 "\n", list->first_number);
    }
    size_t index = log->is_rewrite || log->end_number < list->first_number
                       ? 0
                       : (size_t)(log->end_number - list->first_number);
    while (index < list->count) {
        size_t packed = batch_pack(list->results + index, list->count - index, &batch);
        buffer_append_format(&log->text, "%" PRIu64 " %" PRIu32 " %s\n", list->first_number + index,
                             batch.id,
                             sodium_bin2hex(digits, sizeof digits, batch.bytes, batch.length));
        index += packed;
    }
    log->first_number = list->first_number;
    log->end_number = list->first_number + list->count;
    log->file_bytes = (log->is_rewrite ? 0 : log->file_bytes) + log->text.length;
}

static void write_text(void *context)
{
    struct result_log *log = context;
    const struct text_store *store = &log->store;

    log->is_saved = (log->is_rewrite ? store->save : store->append)(store->context, log->text.data);
}

static void note_outcome(void *context)
{
    struct result_log *log = context;

    log->needs_rewrite = log->has_failed = !log->is_saved;
}

/* The number in a line that says what is stored, or 0 for any other line. */
static uint64_t read_stored_number(const char *line)
{
    char *rest;
    uint64_t number = strtoull(line, &rest, 10);

    return *rest == '\n' ? number : 0;
}

/* A damaged line does not match its id, and is passed over. */
static void read_batch(const char *line, uint64_t stored_number, struct result_list *list)
{
    struct result results[BATCH_MAX_RESULTS];
    char *rest;
    uint64_t number = strtoull(line, &rest, 10);

    if (*rest != ' ') {
        return;
    }
    struct batch batch = { .id = (uint32_t)strtoul(rest, &rest, 10) };
    if (*rest++ != ' ' || sodium_hex2bin(batch.bytes, sizeof batch.bytes, rest, strcspn(rest, "\n"),
                                         NULL, &batch.length, NULL) != 0) {
        return;
    }
    for (size_t i = 0, count = batch_unpack(&batch, results); i < count; i++) {
        if (number + i >= stored_number) {
            result_list_add(list, &results[i]);
        }
    }
}

static const char *next_line(const char *line)
{
    const char *end = strchr(line, '\n');

    return end ? end + 1 : NULL;
}

void result_log_open(struct result_log *log, struct text_store store, struct result_list *list)
{
    uint64_t stored_number = 0;

    for (const char *line = store.saved; line; line = next_line(line)) {
        uint64_t number = read_stored_number(line);
        stored_number = number ? number : stored_number;
    }
    for (const char *line = store.saved; line; line = next_line(line)) {
        read_batch(line, stored_number, list);
    }
    /* The list is numbered from 0 again, so nothing may be added to the old file. */
    *log = (struct result_log){ store, list, .end_number = list->count, .needs_rewrite = true };
    repeated_job_init(&log->saving, store.runner,
                      (struct repeated_job_steps){ compose_text, write_text, note_outcome, log });
}

void result_log_release(struct result_log *log)
{
    buffer_free(&log->text);
}

void result_log_tend(struct result_log *log, int64_t now_ms)
{
    const struct result_list *list = log->list;
    bool has_changed = log->has_failed || log->first_number != list->first_number ||
                       log->end_number != list->first_number + list->count;

    if (has_changed && now_ms >= log->due_ms && repeated_job_is_done(&log->saving)) {
        log->due_ms = now_ms + SAVE_PERIOD_MS;
        repeated_job_request(&log->saving);
    }
}
