/* /field: the estimate of the field. bandada-field checks the parameters, and writes the body. */
#include <stdlib.h>
#include <string.h>

#include "core/field/client.h"
#include "fcgi/api/handlers.h"
#include "fcgi/http/reply.h"

static json_t *collect_parameters(const struct request *request)
{
    json_t *parameters = json_object();

    for (const UriQueryListA *item = request->query; item; item = item->next) {
        /* "_" only bypasses a client's cache, and must not make equal questions differ. */
        if (strcmp(item->key, "_") != 0) {
            json_attach(parameters, item->key, json_string(request_text(request, item->key)));
        }
    }
    return parameters;
}

static struct buffer *begin_reply(struct request *request, const char *format)
{
    if (strcmp(format, "csv") == 0) {
        return reply_begin(request, HTTP_OK, REPLY_CSV,
                           "Content-Disposition: attachment; filename=\"bandada-field.csv\"\r\n");
    }
    if (strcmp(format, "geojson") == 0) {
        return reply_begin(
            request, HTTP_OK, REPLY_GEOJSON,
            "Content-Disposition: attachment; filename=\"bandada-field.geojson\"\r\n");
    }
    return reply_begin(request, HTTP_OK, REPLY_JSON, "");
}

bool field_read(struct request *request, struct error *err)
{
    json_t *parameters = collect_parameters(request);
    char *body = field_client_read(parameters, err);
    bool ok = body != NULL;

    if (ok) {
        buffer_append_text(begin_reply(request, json_text_at(parameters, "format")), body);
    }
    json_decref(parameters);
    free(body);
    return ok;
}
