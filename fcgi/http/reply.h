/* Writing the answer to a request. */
#pragma once

#include "fcgi/http/request.h"

#define REPLY_JSON "application/json"
#define REPLY_CSV "text/csv; charset=utf-8"

/* Adds whole header lines, which are sent even if the reply turns out to be an error. Call this
 * before reply_begin. */
void reply_add_headers(struct request *request, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Starts a reply. Its body is appended to the buffer returned. `headers` are whole lines, or "".
 * Nothing is sent before reply_flow or reply_finish, so until then an error can take its place. */
struct buffer *reply_begin(struct request *request, int status, const char *type,
                           const char *headers);

/* Sends what has gathered, once it is worth a write. False when the client has gone, or if too
 * many long replies are under way. */
bool reply_flow(struct request *request);
void reply_finish(struct request *request);

/* Borrows `value`. */
void reply_json(struct request *request, int status, const json_t *value);
void reply_error(struct request *request, const struct error *err);
