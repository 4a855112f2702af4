/* /task */
#include "core/formats/registry.h"
#include "fcgi/handlers.h"
#include "fcgi/listing.h"
#include "sql/tasks.h"

json_t *task_list(struct request *request, struct error *err)
{
    struct db *fleet = request_fleet(request, err);
    struct list_filter filter;

    if (!fleet || !listing_read_filter(request, &filter, err)) {
        return NULL;
    }
    return listing_page("task", tasks_list(fleet, &filter, err), &filter);
}

json_t *task_create(struct request *request, struct error *err)
{
    struct task task = { 0 };
    struct db *fleet = request_fleet(request, err);
    json_t *body = fleet ? request_json(request, err) : NULL;
    bool ok = body && task_from_json(body, &task, err) && tasks_add(fleet, &task, err);

    json_decref(body);
    return ok ? tasks_get(fleet, task.id, err) : NULL;
}

json_t *task_read(struct request *request, struct error *err)
{
    int64_t id;
    struct db *fleet = request_fleet_and_id(request, &id, err);

    return fleet ? tasks_get(fleet, id, err) : NULL;
}
