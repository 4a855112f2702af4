/* Checks the readers of a batch of results and of an equipment report. On the mesh, both lie behind
 * a hash that no fuzzer would guess. Whatever they accept must be fit to write and read again. */
#include <assert.h>
#include <sodium.h>
#include <string.h>

#include "core/equipment/report.h"
#include "core/results/batch.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void read_batch(const uint8_t *bytes, size_t length)
{
    struct batch batch = { .length = length };
    struct result results[BATCH_MAX_RESULTS];
    uint8_t digest[crypto_generichash_BYTES_MIN];

    memcpy(batch.bytes, bytes, length);
    crypto_generichash(digest, sizeof digest, bytes, length, NULL, 0);
    for (size_t i = 0; i < sizeof batch.id; i++) {
        batch.id |= (uint32_t)digest[i] << 8 * i;
    }
    size_t count = batch_unpack(&batch, results);
    if (count > 0) {
        count = batch_pack(results, count, &batch);
        assert(count > 0 && batch_unpack(&batch, results) == count);
    }
}

static void read_equipment(const uint8_t *bytes, size_t length)
{
    char text[EQUIPMENT_REPORT_BYTES] = { 0 };
    struct equipment equipment;

    memcpy(text, bytes, length < sizeof text ? length : sizeof text - 1);
    if (equipment_report_read(text, &equipment)) {
        const struct equipment_report report = equipment_report_write(&equipment);
        assert(equipment_report_read(report.text, &equipment));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    if (length <= MESH_MAX_BATCH) {
        read_batch(bytes, length);
    }
    read_equipment(bytes, length);
    return 0;
}
