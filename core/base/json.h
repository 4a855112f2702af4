/* The project's conventions on top of jansson. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "core/base/buffer.h"
#include "core/base/error.h"

/* The largest id: browsers read larger integers wrongly. */
#define ID_MAX INT64_C(9007199254740991)

/* Parses strict JSON without duplicate keys, and returns a new reference. The error, "bad_json",
 * names the line and column. */
json_t *json_from_text(const char *text, size_t length, struct error *err);

/* Returns compact JSON, with numbers free of spurious digits. The caller frees the text. */
char *json_to_text(const json_t *value) __attribute__((returns_nonnull));
void json_append_text(struct buffer *output, const json_t *value);

/* An id is an integer from 1 to ID_MAX; `what` names the value in the error. */
bool json_to_id(const json_t *value, const char *what, int64_t *id, struct error *err);

/* Returns 0 unless the object has an integer at that key. */
int64_t json_integer_at(const json_t *object, const char *key);

/* Returns "" unless the object has a string at that key. */
const char *json_text_at(const json_t *object, const char *key);

/* {"code": ..., "message": ...} */
json_t *json_from_error(const struct error *err);

/* Optional values for json_pack's "o*" and for json_attach: NULL leaves the key out. */
json_t *json_integer_unless_zero(int64_t value);
json_t *json_real_unless_nan(double value);
json_t *json_real_unless_zero(double value);

/* For chains of steps whose results may be NULL. Each takes over the reference to `value`. */
bool json_attach(json_t *object, const char *key, json_t *value); /* false for NULL */
bool json_discard(json_t *value);                                 /* false for NULL */
json_t *json_keep_if(bool ok, json_t *value);                     /* NULL unless `ok` */
