#include "core/field/model_call.h"

#include <stdlib.h>
#include <string.h>

#include "core/ipc/program_call.h"

/* Each message is one of these, and then what its pointers pointed to. Texts come last, so that
 * the numbers stay aligned. */
struct result {
    bool has_failed;
    struct error failure;
    struct field_estimate estimate;
};

struct reader {
    char *next;
    size_t left;
    bool is_short;
};

static void *take(struct reader *reader, size_t count, size_t size)
{
    char *taken = reader->next;

    reader->is_short |= count > reader->left / size;
    if (reader->is_short) {
        return NULL;
    }
    reader->next += count * size;
    reader->left -= count * size;
    return taken;
}

static const char *take_text(struct reader *reader)
{
    return take(reader, strnlen(reader->next, reader->left) + 1, 1);
}

static size_t count_targets(const struct field_query *query)
{
    return query->ahead_count * query->place_count;
}

static void write_input(const struct model_input *input, struct buffer *bytes)
{
    const struct field_readings *readings = &input->readings;
    const struct field_query *query = &input->query;

    buffer_append(bytes, input, sizeof *input);
    buffer_append(bytes, readings->items, readings->count * sizeof *readings->items);
    buffer_append(bytes, query->places, query->place_count * sizeof *query->places);
    buffer_append(bytes, query->aheads_s, query->ahead_count * sizeof *query->aheads_s);
    buffer_append(bytes, input->model, strlen(input->model) + 1);
    buffer_append(bytes, readings->magnitude, strlen(readings->magnitude) + 1);
    buffer_append(bytes, readings->unit, strlen(readings->unit) + 1);
    json_append_text(bytes, input->bundle);
}

bool model_call_read_input(struct buffer *bytes, struct model_input *input, struct error *err)
{
    struct reader reader = { .next = bytes->data, .left = bytes->length };
    const struct model_input *sent = take(&reader, 1, sizeof *sent);
    struct field_readings *readings = &input->readings;
    struct field_query *query = &input->query;

    *input = (struct model_input){ 0 };
    if (sent) {
        *input = *sent;
        readings->items = take(&reader, readings->count, sizeof *readings->items);
        query->places = take(&reader, query->place_count, sizeof *query->places);
        query->aheads_s = take(&reader, query->ahead_count, sizeof *query->aheads_s);
        input->model = take_text(&reader);
        readings->magnitude = take_text(&reader);
        readings->unit = take_text(&reader);
        input->bundle = reader.is_short ? NULL : json_loadb(reader.next, reader.left, 0, NULL);
    }
    return input->bundle || FAIL(err, ERROR_INVALID, "bad_input",
                                 "the input is not from a bandada-field of this version");
}

void model_call_write_result(const struct model_input *input, const struct field_estimate *estimate,
                             const struct error *failure, struct buffer *bytes)
{
    size_t column_size = count_targets(&input->query) * sizeof *estimate->values;
    struct result result = { .has_failed = failure != NULL, .estimate = *estimate };

    if (failure) {
        result.failure = *failure;
    }
    buffer_append(bytes, &result, sizeof result);
    buffer_append(bytes, estimate->values, column_size);
    buffer_append(bytes, estimate->deviations, column_size);
    buffer_append(bytes, estimate->sensors_left_out,
                  estimate->left_out_count * sizeof *estimate->sensors_left_out);
}

static bool read_result(const struct model_input *input, struct buffer *bytes,
                        struct field_estimate *estimate, struct error *err)
{
    struct reader reader = { .next = bytes->data, .left = bytes->length };
    const struct result *result = take(&reader, 1, sizeof *result);
    size_t count = count_targets(&input->query);

    if (result && result->has_failed) {
        *err = result->failure;
        return false;
    }
    if (result) {
        *estimate = result->estimate;
        estimate->values = take(&reader, count, sizeof *estimate->values);
        estimate->deviations = take(&reader, count, sizeof *estimate->deviations);
        estimate->sensors_left_out =
            take(&reader, estimate->left_out_count, sizeof *estimate->sensors_left_out);
    }
    return !reader.is_short ||
           FAIL(err, ERROR_INTERNAL, "script_error", "%s.lua: its process died", input->model);
}

bool model_call(const struct model_input *input, struct buffer *storage,
                struct field_estimate *estimate, struct error *err)
{
    static const char *const arguments[] = { "bandada-model", NULL };
    const struct program_call call = { arguments, .failure_code = "script_error" };
    struct buffer bytes = { 0 };

    write_input(input, &bytes);
    bool ok =
        program_exchange(&call, &bytes, storage, err) && read_result(input, storage, estimate, err);
    buffer_free(&bytes);
    return ok;
}
