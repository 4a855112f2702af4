#include "ingest/gdal/inputs.h"

#include <cpl_string.h>
#include <cpl_vsi.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/ipc/program_call.h"

enum { BUFFER_BYTES = 32 << 10, CACHE_BYTES = 2 << 20 };

struct handle {
    int fd;
    vsi_l_offset offset;
    bool is_at_end;
};

static int descriptor_of(const json_t *names, const char *name)
{
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *known = json_string_value(json_array_get(names, i));
        if (known && strcmp(known, name) == 0) {
            return PROGRAM_FIRST_FILE + (int)i;
        }
    }
    errno = ENOENT;
    return -1;
}

static int stat_input(void *names, const char *name, VSIStatBufL *status, int flags)
{
    int fd = descriptor_of(names, name);

    (void)flags;
    *status = (VSIStatBufL){ .st_mode = *name ? S_IFREG : S_IFDIR };
    if (fd >= 0) {
        status->st_size = lseek(fd, 0, SEEK_END);
    }
    return fd >= 0 || !*name ? 0 : -1;
}

static char **list_inputs(void *names, const char *folder, int most)
{
    char **list = NULL;

    (void)most;
    for (size_t i = 0; !*folder && i < json_array_size(names); i++) {
        list = CSLAddString(list, json_string_value(json_array_get(names, i)));
    }
    return list;
}

static void *open_input(void *names, const char *name, const char *access)
{
    int fd = descriptor_of(names, name);

    if (fd < 0 || strpbrk(access, "wa+")) {
        return NULL;
    }
    struct handle *handle = memory_new(1, sizeof *handle);
    handle->fd = fd;
    return handle;
}

static vsi_l_offset tell_input(void *file)
{
    return ((struct handle *)file)->offset;
}

static int seek_input(void *file, vsi_l_offset offset, int whence)
{
    struct handle *handle = file;

    if (whence != SEEK_CUR) {
        handle->offset = whence == SEEK_END ? (vsi_l_offset)lseek(handle->fd, 0, SEEK_END) : 0;
    }
    handle->offset += offset;
    handle->is_at_end = false;
    return 0;
}

static size_t read_input(void *file, void *bytes, size_t size, size_t count)
{
    struct handle *handle = file;
    ssize_t length = pread(handle->fd, bytes, size * count, (off_t)handle->offset);
    size_t got = length > 0 ? (size_t)length : 0;

    handle->offset += got;
    handle->is_at_end = got < size * count;
    return size ? got / size : 0;
}

static int is_input_at_end(void *file)
{
    return ((struct handle *)file)->is_at_end;
}

static int close_input(void *file)
{
    free(file);
    return 0;
}

void inputs_install(const json_t *names)
{
    VSIFilesystemPluginCallbacksStruct *calls = VSIAllocFilesystemPluginCallbacksStruct();

    calls->pUserData = (void *)names;
    calls->stat = stat_input;
    calls->read_dir = list_inputs;
    calls->open = open_input;
    calls->tell = tell_input;
    calls->seek = seek_input;
    calls->read = read_input;
    calls->eof = is_input_at_end;
    calls->close = close_input;
    calls->nBufferSize = BUFFER_BYTES;
    calls->nCacheSize = CACHE_BYTES;
    VSIInstallPluginHandler(INPUTS_FOLDER, calls);
    VSIFreeFilesystemPluginCallbacksStruct(calls);
}

void inputs_error(struct error *err)
{
    char *reason = memory_require(strdup(CPLGetLastErrorMsg()));

    /* Our folders mean nothing to the user. */
    for (char *found; (found = strstr(reason, "/vsi")) && strchr(found + 1, '/');) {
        const char *rest = strchr(found + 1, '/') + 1;
        memmove(found, rest, strlen(rest) + 1);
    }
    error_set(err, ERROR_INVALID, "unreadable_file", "the file cannot be read: %s",
              *reason ? reason : "it is damaged");
    free(reason);
}

bool inputs_check(struct error *err)
{
    if (CPLGetLastErrorType() >= CE_Failure) {
        inputs_error(err);
        return false;
    }
    return true;
}

GDALDatasetH inputs_open(const char *path, unsigned kind, const char *const *options,
                         struct error *err)
{
    GDALDatasetH dataset =
        GDALOpenEx(path, kind | GDAL_OF_READONLY | GDAL_OF_VERBOSE_ERROR, NULL, options, NULL);

    if (!dataset) {
        inputs_error(err);
    }
    return dataset;
}

bool inputs_has_driver(GDALDatasetH dataset, const char *driver)
{
    return strcmp(GDALGetDriverShortName(GDALGetDatasetDriver(dataset)), driver) == 0;
}

size_t inputs_read_start(const char *path, void *bytes, size_t size)
{
    VSILFILE *file = VSIFOpenL(path, "rb");

    if (!file) {
        return 0;
    }
    size_t length = VSIFReadL(bytes, 1, size, file);
    VSIFCloseL(file);
    return length;
}
