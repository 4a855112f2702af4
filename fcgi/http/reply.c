#include "fcgi/http/reply.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/log.h"
#include "core/base/text.h"

enum { FLUSH_BYTES = 64 << 10, KEPT_BYTES = 256 << 10 };

/* A shorter reply fits in nginx's buffers, so a slow client cannot block the worker that sends it.
 */
enum { SHORT_REPLY_BYTES = 256 << 10 };

void reply_add_headers(struct request *request, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *lines = text_format_list(format, arguments);
    va_end(arguments);
    buffer_append_text(&request->reply.headers, lines);
    free(lines);
}

struct buffer *reply_begin(struct request *request, int status, const char *type,
                           const char *headers)
{
    struct buffer *output = &request->worker->output;

    output->length = 0;
    buffer_append_text(output, "Status: ");
    buffer_append_integer(output, status);
    buffer_append_text(output, "\r\nCache-Control: no-store\r\nContent-Type: ");
    buffer_append_text(output, type);
    buffer_append_text(output, "\r\n");
    buffer_append(output, request->reply.headers.data ? request->reply.headers.data : "",
                  request->reply.headers.length);
    buffer_append_text(output, headers);
    buffer_append_text(output, "\r\n");
    return output;
}

static bool is_still_allowed(struct request *request)
{
    struct error err;

    if (!request->check_caller || request->check_caller(request, &err)) {
        return true;
    }
    request->reply.refusal = err;
    return false;
}

static bool send_bytes(struct request *request, const char *bytes, size_t length)
{
    request->reply.has_started = true;
    return transport_write(&request->transport, bytes, length);
}

/* A slow reader can make the output last for hours, so the caller is checked before each piece.
 * Only a GET can be refused, because any other request has already taken effect. */
static bool send_long_output(struct request *request)
{
    struct buffer *output = &request->worker->output;
    bool can_refuse = strcmp(request->route->method, "GET") == 0;
    bool ok = true;
    struct error err;

    if (!worker_change_lane(request->worker, LANE_SENDING, &err) && can_refuse) {
        request->reply.refusal = err;
        ok = false;
    }
    for (size_t sent = 0; ok && sent < output->length;) {
        size_t left = output->length - sent;
        size_t length = left < SHORT_REPLY_BYTES ? left : SHORT_REPLY_BYTES;
        ok = (!can_refuse || is_still_allowed(request)) &&
             send_bytes(request, output->data + sent, length);
        sent += length;
    }
    output->length = 0;
    return ok;
}

bool reply_flush(struct request *request)
{
    size_t worth_sending = request->reply.has_started ? FLUSH_BYTES : SHORT_REPLY_BYTES;

    if (!request->reply.is_cut_off && request->worker->output.length >= worth_sending) {
        request->reply.is_cut_off = !send_long_output(request);
    }
    return !request->reply.is_cut_off;
}

bool reply_wait(struct request *request, int wait_ms)
{
    return transport_wait_while_connected(&request->transport, wait_ms) &&
           is_still_allowed(request);
}

void reply_resume(struct request *request)
{
    request->reply.refusal = (struct error){ 0 };
}

void reply_finish(struct request *request)
{
    struct buffer *output = &request->worker->output;

    if (output->length >= SHORT_REPLY_BYTES && !request->reply.is_cut_off &&
        !send_long_output(request) && *request->reply.refusal.code) {
        reply_error(request, &request->reply.refusal);
    }
    send_bytes(request, output->data, output->length);
    output->length = 0;
    if (output->capacity > KEPT_BYTES) {
        buffer_free(output);
    }
}

static void append_json(struct buffer *output, const json_t *value)
{
    json_append_text(output, value);
    buffer_append_text(output, "\n");
}

void reply_json(struct request *request, int status, const json_t *value)
{
    append_json(reply_begin(request, status, REPLY_JSON, ""), value);
}

static const char *headers_for(enum error_kind kind)
{
    if (kind == ERROR_UNIDENTIFIED) {
        return "WWW-Authenticate: Bearer\r\n";
    }
    return kind == ERROR_UNAVAILABLE ? "Retry-After: 1\r\n" : "";
}

void reply_error(struct request *request, const struct error *err)
{
    static const int statuses[] = {
        [ERROR_INVALID] = 400,      [ERROR_FORBIDDEN] = 403,   [ERROR_NOT_FOUND] = 404,
        [ERROR_WRONG_METHOD] = 405, [ERROR_CONFLICT] = 409,    [ERROR_TOO_LARGE] = 413,
        [ERROR_INTERNAL] = 500,     [ERROR_UNAVAILABLE] = 503, [ERROR_UNIDENTIFIED] = 401,
        [ERROR_TOO_OFTEN] = 429,
    };
    json_t *body = json_pack("{s:o}", "error", json_from_error(err));
    struct buffer *output = &request->worker->output;

    if (err->kind == ERROR_INTERNAL || request->reply.has_started) {
        log_error("%s", err->message);
    }
    /* Once the status has been sent, the error is appended to the body, so that the client cannot
     * mistake the partial reply for a whole one. What is still unsent is dropped, because it may
     * hold the brackets that would make the partial reply a valid document. */
    if (request->reply.has_started) {
        output->length = 0;
        buffer_append_text(output, "\n");
    } else {
        reply_begin(request, statuses[err->kind], REPLY_JSON, headers_for(err->kind));
    }
    append_json(output, body);
    json_decref(body);
}
