/* /reject */
#include "fcgi/handlers.h"
#include "fcgi/listing.h"
#include "sql/rejects.h"

json_t *reject_list(struct request *request, struct error *err)
{
    struct db *telemetry = request_telemetry(request, err);
    struct list_filter filter;

    if (!telemetry || !listing_read_filter(request, &filter, err)) {
        return NULL;
    }
    return listing_page("reject", rejects_list(telemetry, &filter, err), &filter);
}
