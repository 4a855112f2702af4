#include "vehicle/radio/outbox.h"

#include <assert.h>
#include <sodium.h>
#include <string.h>

enum { RETRY_MS = 1000 };

static const char PILOTED_LINE[] = "piloted\n";

/* Failures are not saved. A restarted program is given its order again, and may then succeed. */
static void compose_text(void *context)
{
    struct outbox *outbox = context;
    uint8_t bytes[MESH_MAX_DATAGRAM];
    char digits[2 * MESH_MAX_DATAGRAM + 1];

    outbox->text_says_piloted = outbox->is_piloted;
    outbox->disk_may_say_piloted |= outbox->is_piloted;
    outbox->text.length = 0;
    buffer_append_text(&outbox->text, outbox->is_piloted ? PILOTED_LINE : "");
    for (const struct mesh_message *result = outbox->results;
         result < outbox->results + outbox->count; result++) {
        if (result->kind == MESH_MEASUREMENT) {
            buffer_append_format(
                &outbox->text, "%s\n",
                sodium_bin2hex(digits, sizeof digits, bytes, mesh_encode(result, bytes)));
        }
    }
}

static void write_text(void *context)
{
    struct outbox *outbox = context;

    outbox->is_saved = outbox->store.save(outbox->store.context, outbox->text.data);
}

static void note_outcome(void *context)
{
    struct outbox *outbox = context;

    outbox->needs_retry = !outbox->is_saved;
    if (outbox->is_saved) {
        outbox->disk_may_say_piloted = outbox->text_says_piloted;
    }
}

static void save(struct outbox *outbox)
{
    outbox->needs_retry = false;
    repeated_job_request(&outbox->saving);
}

void outbox_open(struct outbox *outbox, struct text_store store)
{
    *outbox =
        (struct outbox){ store, .is_piloted = store.saved && strstr(store.saved, PILOTED_LINE) };
    outbox->disk_may_say_piloted = outbox->is_piloted;
    repeated_job_init(
        &outbox->saving, store.runner,
        (struct repeated_job_steps){ compose_text, write_text, note_outcome, outbox });
    for (const char *line = store.saved; line && *line && !outbox_is_full(outbox);) {
        struct mesh_message *result = &outbox->results[outbox->count];
        uint8_t bytes[MESH_MAX_DATAGRAM];
        size_t digits = strcspn(line, "\n");
        size_t length;
        outbox->count +=
            sodium_hex2bin(bytes, sizeof bytes, line, digits, NULL, &length, NULL) == 0 &&
            mesh_decode(bytes, length, result) && result->kind == MESH_MEASUREMENT;
        line += digits + (line[digits] == '\n');
    }
}

void outbox_release(struct outbox *outbox)
{
    buffer_free(&outbox->text);
}

void outbox_tend(struct outbox *outbox, int64_t now_ms)
{
    if (outbox->needs_retry && now_ms >= outbox->retry_ms) {
        outbox->retry_ms = now_ms + RETRY_MS;
        save(outbox);
    }
}

bool outbox_is_full(const struct outbox *outbox)
{
    return outbox->count == OUTBOX_CAPACITY;
}

static uint32_t order_of(const struct mesh_message *result)
{
    return result->kind == MESH_MEASUREMENT ? result->measurement.order_id
                                            : result->failure.order_id;
}

bool outbox_has_room_for(const struct outbox *outbox, uint32_t order_id)
{
    for (size_t i = 0; i < outbox->count; i++) {
        if (order_of(&outbox->results[i]) == order_id) {
            return false;
        }
    }
    return !outbox_is_full(outbox);
}

bool outbox_has_measurement(const struct outbox *outbox, int64_t mission_id, int64_t point_id)
{
    for (size_t i = 0; i < outbox->count; i++) {
        const struct mesh_message *result = &outbox->results[i];
        if (result->kind == MESH_MEASUREMENT && result->measurement.point_id == point_id &&
            result->measurement.mission_id == mission_id) {
            return true;
        }
    }
    return false;
}

uint32_t outbox_own_id(int64_t time_ms)
{
    return (uint32_t)time_ms | UINT32_C(1) << 31;
}

void outbox_note_pilot(struct outbox *outbox, bool is_piloted)
{
    if (outbox->is_piloted != is_piloted) {
        outbox->is_piloted = is_piloted;
        save(outbox);
    }
}

bool outbox_has_stale_pilot(const struct outbox *outbox)
{
    return outbox->disk_may_say_piloted && !outbox->is_piloted;
}

void outbox_add(struct outbox *outbox, const struct mesh_message *result)
{
    assert(!outbox_is_full(outbox));
    outbox->results[outbox->count++] = *result;
    save(outbox);
}

static bool has_receipt(const struct mesh_beacon *beacon, uint32_t vehicle_id,
                        const struct mesh_message *result)
{
    for (size_t i = 0; i < beacon->receipt_count; i++) {
        const struct mesh_receipt *receipt = &beacon->receipts[i];
        if (receipt->vehicle_id == vehicle_id && receipt->order_id == order_of(result)) {
            return true;
        }
    }
    return false;
}

void outbox_take_receipts(struct outbox *outbox, const struct mesh_beacon *beacon,
                          uint32_t vehicle_id)
{
    size_t kept = 0;

    for (size_t i = 0; i < outbox->count; i++) {
        if (!has_receipt(beacon, vehicle_id, &outbox->results[i])) {
            outbox->results[kept++] = outbox->results[i];
        }
    }
    if (kept < outbox->count) {
        outbox->count = kept;
        save(outbox);
    }
}
