#include "ground/command_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/config/data_folder.h"
#include "ground/record/command_log.h"

/* A file that is missing or short has never held the commands that it lacks. */
static bool read_log(void *context, void *bytes, size_t length, struct error *err)
{
    const struct command_file *file = context;

    if (file->fd < 0) {
        *err = file->problem;
        return access(DATA_COMMAND_LOG, F_OK) != 0;
    }
    return pread(file->fd, bytes, length, 0) >= 0 ||
           FAIL_ERRNO(err, "cannot read " DATA_COMMAND_LOG);
}

static bool write_log(void *context, size_t offset, const void *bytes, size_t length,
                      struct error *err)
{
    const struct command_file *file = context;

    if (file->fd < 0) {
        *err = file->problem;
        return false;
    }
    errno = ENOSPC; /* A short write sets no error. */
    return pwrite(file->fd, bytes, length, (off_t)offset) == (ssize_t)length ||
           FAIL_ERRNO(err, "cannot write " DATA_COMMAND_LOG);
}

static bool sync_log(void *context, struct error *err)
{
    const struct command_file *file = context;

    return fdatasync(file->fd) == 0 || FAIL_ERRNO(err, "cannot write " DATA_COMMAND_LOG);
}

static bool sync_folder(struct error *err)
{
    int folder = open(".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool ok = (folder >= 0 && fsync(folder) == 0) || FAIL_ERRNO(err, "cannot sync the data folder");

    if (folder >= 0) {
        close(folder);
    }
    return ok;
}

/* Zeros are written because a block that is only reserved can still need room at its first write.
 */
static bool allocate(struct command_file *file, struct error *err)
{
    off_t size = lseek(file->fd, 0, SEEK_END);

    if (size < 0) {
        return FAIL_ERRNO(err, "cannot read " DATA_COMMAND_LOG);
    }
    if (size >= COMMAND_LOG_BYTES) {
        return true;
    }
    size_t length = COMMAND_LOG_BYTES - (size_t)size;
    void *zeros = memory_new(1, length);
    bool ok = write_log(file, (size_t)size, zeros, length, err) && sync_log(file, err) &&
              sync_folder(err);
    free(zeros);
    return ok;
}

struct ground_log_file command_file_open(struct command_file *file)
{
    file->fd = open(DATA_COMMAND_LOG, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file->fd < 0 ? !FAIL_ERRNO(&file->problem, "cannot open " DATA_COMMAND_LOG)
                     : !allocate(file, &file->problem)) {
        log_error("%s", file->problem.message);
    }
    return (struct ground_log_file){ read_log, write_log, sync_log, file };
}

void command_file_close(const struct command_file *file)
{
    if (file->fd >= 0) {
        close(file->fd);
    }
}
