#include "fcgi/history/export/export.h"

#include "fcgi/http/reply.h"

bool export_sample_written(struct export *export)
{
    export->sample_count++;
    /* The /last routes read their samples inside one open query, which must not wait for a slow
     * client. */
    return export->selection->last_only || reply_flush(export->request);
}
