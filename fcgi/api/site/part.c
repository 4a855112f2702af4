/* /point, /pad and /area: one part of the site at a time. The route's variant is the part's
 * enum site_kind. point.c has the routes that handle many points at once. */
#include "fcgi/api/handlers.h"
#include "sql/site/site.h"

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
    struct db *fleet = request_fleet_db_and_id(request, &id, err);

    return fleet ? site_part_get(fleet, request->route->variant, id, err) : NULL;
}

json_t *part_create(struct request *request, struct error *err)
{
    struct db *fleet = request_fleet_db(request, err);
    json_t *body = fleet ? request_json(request, err) : NULL;
    json_t *part = body ? site_part_add(fleet, request->route->variant, body, err) : NULL;

    json_decref(body);
    return part;
}

json_t *part_change(struct request *request, struct error *err)
{
    int64_t id;
    struct db *fleet = request_fleet_db_and_id(request, &id, err);
    json_t *body = fleet ? request_json(request, err) : NULL;
    json_t *part = body ? site_part_change(fleet, request->route->variant, id, body, err) : NULL;

    json_decref(body);
    return part;
}

json_t *part_delete(struct request *request, struct error *err)
{
    int64_t id;
    struct db *fleet = request_fleet_db_and_id(request, &id, err);
    bool ok = fleet && request_check_id_or_all(request, err) &&
              site_part_remove(fleet, request->route->variant, id, err);

    return ok ? json_null() : NULL;
}
