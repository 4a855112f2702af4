/* Checks that the payload reader agrees with jansson, and that whatever it accepts comes back
 * unchanged from storage. */
#include <assert.h>
#include <string.h>

#include "core/telemetry/payload.h"
#include "sql/telemetry/packing.h"
#include "tests/support/document_oracle.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static bool check_round_trip(void *context, const struct payload *payload, struct error *err)
{
    (void)context;
    (void)err;
    struct buffer packed = { 0 };
    struct payload stored = { 0 };

    packing_pack(payload->members.data, payload->members.length, &packed);
    packing_unpack((const uint8_t *)packed.data, packed.length, &stored.members);
    assert(strcmp(stored.members.data, payload->members.data) == 0);

    const struct token *object = payload_parse_members(&stored);
    assert(object);
    token_digest(object);
    payload_free(&stored);
    buffer_free(&packed);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const char *text = (const char *)bytes;
    struct payload payload = { 0 };
    struct error err;
    bool accepted;
    const char *difference = document_oracle_judge(text, length, &accepted);

    assert(!difference);
    for (enum stream_kind kind = STREAM_DRONE; kind < STREAM_KIND_COUNT; kind++) {
        const struct stream_name stream = { 1, 2, kind, 3 };
        if (payload_read_stored(&payload, &stream, text, length, &err)) {
            check_round_trip(NULL, &payload, &err);
        }
        payload_read_message(&payload, &stream, text, length, INT64_C(1750000000000),
                             (struct payload_sink){ check_round_trip, NULL }, &err);
    }
    payload_free(&payload);
    return 0;
}
