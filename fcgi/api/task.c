/* /task: the registry's tasks. A task is one drone's part in a mission. */
#include "core/formats/registry.h"
#include "fcgi/api/handlers.h"
#include "fcgi/shared/ingest_job.h"
#include "fcgi/shared/paging.h"
#include "sql/registry/tasks.h"

bool task_list(struct request *request, struct error *err)
{
    struct db *fleet = request_fleet_db(request, err);

    return fleet && paging_write_page(request, "task", fleet, tasks_list, err);
}

json_t *task_create(struct request *request, struct error *err)
{
    struct task task = { 0 };
    struct db *fleet = request_fleet_db(request, err);
    json_t *body = fleet ? request_json(request, err) : NULL;
    bool ok = body && task_from_json(body, &task, err) && task_check_complete(&task, err) &&
              tasks_add(fleet, &task, err);

    json_decref(body);
    return ok ? tasks_get(fleet, task.id, err) : NULL;
}

json_t *task_read(struct request *request, struct error *err)
{
    int64_t id;
    struct db *fleet = request_fleet_db_and_id(request, &id, err);

    return fleet ? tasks_get(fleet, id, err) : NULL;
}

/* Changing or deleting a task affects its samples, so ingest does it. */
json_t *task_change(struct request *request, struct error *err)
{
    int64_t id = 0;
    json_t *body = request_id(request, "id", &id, err) ? request_json(request, err) : NULL;

    return body ? ingest_job_run("change_task",
                                 json_pack("{s:I, s:o}", "id", (json_int_t)id, "body", body), err)
                : NULL;
}

json_t *task_delete(struct request *request, struct error *err)
{
    return ingest_job_run_for_id(request, "delete_task", err);
}
