#include "fcgi/history/export/export.h"

#include "fcgi/http/reply.h"

bool export_flow(struct export *export)
{
    export->sample_count++;
    /* The newest samples are walked inside one query, which must not wait for a client. */
    return export->selection->last_only || reply_flow(export->request);
}
