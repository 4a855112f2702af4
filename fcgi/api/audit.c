/* /audit: lists the audit log. */
#include "sql/access/audit.h"
#include "fcgi/access/audit_queue.h"
#include "fcgi/api/handlers.h"
#include "fcgi/shared/paging.h"

bool audit_read(struct request *request, struct error *err)
{
    struct db *fleet = request_fleet_db(request, err);

    audit_queue_wait();
    return fleet && paging_write_page(request, "audit", fleet, audit_list, err);
}
