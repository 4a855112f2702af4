/* /token: lists, issues and revokes the tokens of programs and drones. */
#include "core/ipc/client.h"
#include "fcgi/api/handlers.h"
#include "sql/access/tokens.h"

json_t *token_list(struct request *request, struct error *err)
{
    struct db *fleet = request_fleet_db(request, err);

    return fleet ? json_pack("{s:o}", "tokens", tokens_list(fleet, false, err)) : NULL;
}

json_t *token_create(struct request *request, struct error *err)
{
    struct db *fleet = request_fleet_db(request, err);
    json_t *body = fleet ? request_json(request, err) : NULL;
    json_t *token = body ? tokens_create(fleet, body, err) : NULL;

    json_decref(body);
    return json_keep_if(token && ipc_reload_broker(err), token);
}

json_t *token_revoke(struct request *request, struct error *err)
{
    int64_t id;
    struct db *fleet = request_fleet_db_and_id(request, &id, err);

    return fleet && tokens_revoke(fleet, id, err) && ipc_reload_broker(err) ? json_true() : NULL;
}
