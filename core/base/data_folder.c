#include "core/base/data_folder.h"

#include <unistd.h>

#include "core/base/file.h"

bool data_folder_enter(const char *path, struct error *err)
{
    if (!file_make_folder(path, err)) {
        return false;
    }
    if (chdir(path) != 0 || access(".", W_OK) != 0) {
        return FAIL_ERRNO(err, "cannot use %s as the data folder", path);
    }
    return file_make_folder(DATA_RUN, err);
}
