#include "fcgi/http/reply.h"

#include <stdarg.h>
#include <stdlib.h>

#include "core/base/log.h"
#include "core/base/text.h"

enum { FLUSH_BYTES = 64 << 10, SHORT_REPLY_BYTES = 256 << 10, KEPT_BYTES = 256 << 10 };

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

static bool send_output(struct request *request)
{
    struct buffer *output = &request->worker->output;
    size_t length = output->length;

    output->length = 0;
    request->reply.has_started = true;
    return transport_write(&request->transport, output->data, length);
}

bool reply_flush(struct request *request)
{
    /* A reply below SHORT_REPLY_BYTES fits in nginx's buffers, so a slow client cannot block the
     * worker and the worker need not leave the pool. */
    size_t worth_sending = request->reply.has_started ? FLUSH_BYTES : SHORT_REPLY_BYTES;

    if (!request->reply.is_cut_off && request->worker->output.length >= worth_sending) {
        request->reply.is_cut_off =
            !worker_leave_pool(request->worker, &request->reply.refusal) || !send_output(request);
    }
    return !request->reply.is_cut_off;
}

void reply_finish(struct request *request)
{
    send_output(request);
    if (request->worker->output.capacity > KEPT_BYTES) {
        buffer_free(&request->worker->output);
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
     * mistake the partial reply for a whole one. */
    if (request->reply.has_started) {
        buffer_append_text(output, "\n");
    } else {
        reply_begin(request, statuses[err->kind], REPLY_JSON,
                    err->kind == ERROR_UNIDENTIFIED ? "WWW-Authenticate: Bearer\r\n" : "");
    }
    append_json(output, body);
    json_decref(body);
}
