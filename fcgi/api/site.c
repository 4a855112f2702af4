/* /site, and one at a time its parts: /point, /pad and /area. A route's variant is their kind. */
#include "sql/site/site.h"

#include <stdlib.h>

#include "core/base/text.h"
#include "core/site/files/files.h"
#include "fcgi/handlers.h"
#include "fcgi/http/reply.h"

json_t *site_get(struct request *request, struct error *err)
{
    struct db *fleet = request_fleet(request, err);

    return fleet ? site_summary(fleet, err) : NULL;
}

json_t *site_patch(struct request *request, struct error *err)
{
    struct db *fleet = request_fleet(request, err);
    json_t *body = fleet ? request_json(request, err) : NULL;
    json_t *site = body ? site_change(fleet, body, err) : NULL;

    json_decref(body);
    return site;
}

bool site_export(struct request *request, struct error *err)
{
    const struct site_format *format = site_format_named(request_text(request, "format"), err);
    struct db *fleet = format ? request_fleet(request, err) : NULL;
    struct site site = { 0 };
    bool ok = fleet && site_load(fleet, true, &site, err);

    if (ok) {
        char *header = text_format(
            "Content-Disposition: attachment; filename=\"bandada-site.%s\"\r\n", format->name);
        format->write(&site, reply_begin(request, HTTP_OK, format->media_type, header));
        free(header);
    }
    site_free(&site);
    return ok;
}

json_t *part_list(struct request *request, struct error *err)
{
    const char *key = request->route->variant == KIND_PAD ? "pads" : "areas";
    json_t *site = site_get(request, err);
    json_t *list = json_pack("{s:O}", key, json_object_get(site, key));

    json_decref(site);
    return list;
}

json_t *part_read(struct request *request, struct error *err)
{
    int64_t id;
    struct db *fleet = request_fleet_and_id(request, &id, err);

    return fleet ? site_part_get(fleet, request->route->variant, id, err) : NULL;
}

json_t *part_create(struct request *request, struct error *err)
{
    struct db *fleet = request_fleet(request, err);
    json_t *body = fleet ? request_json(request, err) : NULL;
    json_t *part = body ? site_part_add(fleet, request->route->variant, body, err) : NULL;

    json_decref(body);
    return part;
}

json_t *part_change(struct request *request, struct error *err)
{
    int64_t id;
    struct db *fleet = request_fleet_and_id(request, &id, err);
    json_t *body = fleet ? request_json(request, err) : NULL;
    json_t *part = body ? site_part_change(fleet, request->route->variant, id, body, err) : NULL;

    json_decref(body);
    return part;
}

json_t *part_delete(struct request *request, struct error *err)
{
    int64_t id;
    struct db *fleet = request_fleet_and_id(request, &id, err);
    bool ok = fleet && request_check_id_or_all(request, err) &&
              site_part_remove(fleet, request->route->variant, id, err);

    return ok ? json_null() : NULL;
}
