#include "core/config/data_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/text.h"

bool data_folder_enter(const char *path, struct error *err)
{
    if (!file_make_private_folder(path, err)) {
        return false;
    }
    if (chdir(path) != 0 || access(".", W_OK) != 0) {
        return FAIL_ERRNO(err, "cannot use %s as the data folder", path);
    }
    return file_make_folder(DATA_RUN, err);
}

static bool lock(const char *program, int kind, struct error *err)
{
    char *path = text_format(DATA_RUN "/%s.lock", program);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666); /* stays open, to hold the lock */

    free(path);
    if (fd >= 0 && flock(fd, kind) == 0) {
        return true;
    }
    if (errno == EWOULDBLOCK) {
        return FAIL(err, ERROR_CONFLICT, "data_busy", "%s is running on this data folder already",
                    program);
    }
    return FAIL_ERRNO(err, "cannot lock the data folder");
}

bool data_folder_claim(const char *program, struct error *err)
{
    return lock(program, LOCK_EX | LOCK_NB, err);
}

bool data_folder_await(const char *program, struct error *err)
{
    return lock(program, LOCK_EX, err);
}

bool data_folder_share(const char *program, struct error *err)
{
    return lock(program, LOCK_SH | LOCK_NB, err);
}
