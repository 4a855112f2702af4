/* Writes the reply to a request. */
#pragma once

#include "fcgi/http/request.h"

#define REPLY_JSON "application/json"
#define REPLY_GEOJSON "application/geo+json"
#define REPLY_CSV "text/csv; charset=utf-8"

/* Adds whole header lines, which are sent even if the reply turns out to be an error. Call this
 * before reply_begin. */
void reply_add_headers(struct request *request, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Starts a reply, and returns the buffer to which the caller appends the body. `headers` are whole
 * lines, or "". Nothing is sent before reply_flush or reply_finish, so until then an error can
 * replace the reply. */
struct buffer *reply_begin(struct request *request, int status, const char *type,
                           const char *headers);

/* Sends the output so far, if there is enough to be worth a write. Returns false if the client has
 * gone, if the caller has lost the right to the reply, or if too many long replies are in progress.
 */
bool reply_flush(struct request *request);

/* Waits for `wait_ms`, for a reply that is not ready yet. Returns false if the client has gone, or
 * if the caller has lost the right to the reply. The request then fails, unless reply_resume is
 * called. */
bool reply_wait(struct request *request, int wait_ms);
void reply_resume(struct request *request);

/* Sends the rest of the reply. */
void reply_finish(struct request *request);

/* Borrows `value`. */
void reply_json(struct request *request, int status, const json_t *value);
void reply_error(struct request *request, const struct error *err);
