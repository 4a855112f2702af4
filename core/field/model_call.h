/* Runs a model in the program bandada-model, so that the caller need not load the linear algebra
 * library. The two programs exchange their structs as bytes, because 20,000 readings in JSON would
 * take longer than the model does. */
#pragma once

#include "core/field/estimate.h"

/* The arguments of field_estimate. */
struct model_input {
    const char *model;
    json_t *bundle;
    struct field_readings readings;
    struct field_query query;
};

/* Works like field_estimate, and blocks. The estimate points into `storage`, so free that instead
 * of releasing the estimate, even after a failure. */
bool model_call(const struct model_input *input, struct buffer *storage,
                struct field_estimate *estimate, struct error *err);

/* The side of bandada-model. The input points into `bytes`, and the caller releases its bundle. */
bool model_call_read_input(struct buffer *bytes, struct model_input *input, struct error *err);

/* `failure` is NULL if the model has made its estimate. */
void model_call_write_result(const struct model_input *input, const struct field_estimate *estimate,
                             const struct error *failure, struct buffer *bytes);
