#include "core/field/client.h"

#include <string.h>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/ipc/client.h"

/* Vehicles hover while their policy waits. */
enum { TIMEOUT_MS = 2000 };

/* Long enough for a model, its last good text and the shipped model each to use up its limit. */
enum { READ_TIMEOUT_MS = 30000 };

static json_t *estimate(void *context, const char *magnitude, double ahead_s,
                        const struct geo_point *places, size_t place_count, struct error *err)
{
    json_t *coordinates = json_array();

    (void)context;
    for (size_t i = 0; i < place_count; i++) {
        json_array_append_new(coordinates, json_real(places[i].latitude_deg));
        json_array_append_new(coordinates, json_real(places[i].longitude_deg));
    }
    json_t *arguments = json_pack("{s:s*, s:f, s:o}", "magnitude", magnitude, "ahead", ahead_s,
                                  "places", coordinates);
    if (!arguments) {
        error_set(err, ERROR_INVALID, "bad_field_query",
                  "the magnitude must be UTF-8 text, and ahead must be a finite number");
        return NULL;
    }
    int64_t start_ms = monotonic_ms();
    json_t *answer = ipc_call(&IPC_FIELD, "estimate", arguments, TIMEOUT_MS, err);

    if (!answer && monotonic_ms() - start_ms > TIMEOUT_MS / 2) {
        error_set(err, ERROR_UNAVAILABLE, FIELD_SOURCE_LATE,
                  "bandada-field did not answer in time");
    }
    json_decref(arguments);
    return answer;
}

struct field_source field_client_source(void)
{
    return (struct field_source){ .estimate = estimate };
}

char *field_client_read(json_t *parameters, struct error *err)
{
    json_t *answer = ipc_call(&IPC_FIELD, "read", parameters, READ_TIMEOUT_MS, err);
    const char *text = json_string_value(answer);
    char *body =
        text ? text_format("%s%s", text, text[strlen(text) - 1] == '\n' ? "" : "\n") : NULL;

    json_decref(answer);
    return body;
}
