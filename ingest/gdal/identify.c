/* Names a file that no reader understands. */
#include <magic.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "ingest/gdal/inputs.h"
#include "ingest/gdal/jobs.h"

enum { HEAD_BYTES = 1 << 20 };

static magic_t magic;

void identify_prepare(void)
{
    magic = memory_require(magic_open(MAGIC_NONE));
    magic_load(magic, NULL);
}

json_t *identify_run(const char *path, const json_t *options, struct error *err)
{
    char *head = memory_new(HEAD_BYTES, 1);
    const char *description = magic_buffer(magic, head, inputs_read_start(path, head, HEAD_BYTES));
    json_t *reply = json_pack("{s:s}", "description", description);

    (void)options;
    free(head);
    if (!reply) {
        error_set(err, ERROR_INVALID, "unreadable_file", "the file's kind is not known");
    }
    return reply;
}
