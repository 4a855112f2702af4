/* /audit: lists the audit log. */
#include "sql/access/audit.h"
#include "fcgi/api/handlers.h"
#include "fcgi/shared/paging.h"

json_t *audit_read(struct request *request, struct error *err)
{
    struct db *fleet = request_fleet_db(request, err);
    struct list_filter filter;

    if (!fleet || !paging_read_filter(request, &filter, err)) {
        return NULL;
    }
    return paging_build_page("audit", audit_list(fleet, &filter, err), &filter);
}
