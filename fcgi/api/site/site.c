/* /site: reads, changes and exports the site as a whole. */
#include "sql/site/site.h"

#include <stdlib.h>

#include "core/base/text.h"
#include "core/site/files/files.h"
#include "fcgi/api/handlers.h"
#include "fcgi/http/reply.h"
#include "fcgi/shared/true_sky.h"

/* Tells the console that it can ask for /sky. */
static json_t *mark_simulated(const struct request *request, json_t *summary)
{
    struct error ignored;

    if (summary && true_sky_find(request, &ignored)) {
        json_attach(summary, "sky", json_true());
    }
    return summary;
}

json_t *site_get(struct request *request, struct error *err)
{
    struct db *fleet = request_fleet_db(request, err);

    return fleet ? mark_simulated(request, site_summary(fleet, err)) : NULL;
}

json_t *site_patch(struct request *request, struct error *err)
{
    struct db *fleet = request_fleet_db(request, err);
    json_t *body = fleet ? request_json(request, err) : NULL;
    json_t *site = body ? mark_simulated(request, site_change(fleet, body, err)) : NULL;

    json_decref(body);
    return site;
}

bool site_export(struct request *request, struct error *err)
{
    const struct site_format *format = site_format_named(request_text(request, "format"), err);
    struct db *fleet = format ? request_fleet_db(request, err) : NULL;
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
