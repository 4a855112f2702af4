#include "tests/support/scratch.h"

#include <libgen.h>
#include <stdlib.h>

#include "core/base/file.h"
#include "core/base/text.h"
#include "tests/support/unit.h"

struct scratch scratch_new(void)
{
    struct scratch scratch = { "/tmp/bandada-test-XXXXXX" };

    assert_non_null(mkdtemp(scratch.folder));
    return scratch;
}

void scratch_remove(const struct scratch *scratch)
{
    struct error err;

    assert_succeeds(file_remove_folder(scratch->folder, &err), err);
}

char *scratch_path(const struct scratch *scratch, const char *name)
{
    return text_format("%s/%s", scratch->folder, name);
}

void scratch_write(const struct scratch *scratch, const char *name, const char *text)
{
    char *path = scratch_path(scratch, name);
    char *parent = scratch_path(scratch, name);
    struct error err;

    assert_succeeds(file_make_folder(dirname(parent), &err), err);
    assert_succeeds(file_replace(path, text, &err), err);
    free(parent);
    free(path);
}
