#include "core/gdal/call.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/ipc/program_call.h"

/* GDAL gives meanings to colons, braces and much else in a name. */
static char *plain_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    char *plain = memory_require(strdup(*name ? name : "file"));

    for (char *c = plain; *c; c++) {
        if (!isalnum((unsigned char)*c) && *c != '-' && (*c != '.' || c == plain)) {
            *c = '_';
        }
    }
    return plain;
}

bool gdal_files_add(struct gdal_files *files, const char *name, int fd, struct error *err)
{
    if (files->count == GDAL_MAX_FILES) {
        return FAIL(err, ERROR_TOO_LARGE, "too_large", "a file may have at most %d sidecar files",
                    GDAL_MAX_FILES - 1);
    }
    /* The child gets the files at the lowest numbers, so none may be there already. */
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, PROGRAM_FIRST_FILE + GDAL_MAX_FILES);
    if (copy < 0) {
        return FAIL_ERRNO(err, "cannot read %s", name);
    }
    files->names[files->count] = plain_name(name);
    files->fds[files->count++] = copy;
    return true;
}

bool gdal_files_add_bytes(struct gdal_files *files, const char *name, const void *bytes,
                          size_t length, struct error *err)
{
    int fd = memfd_create("gdal", MFD_CLOEXEC);
    bool ok =
        (write(fd, bytes, length) == (ssize_t)length || FAIL_ERRNO(err, "cannot copy %s", name)) &&
        gdal_files_add(files, name, fd, err);

    close(fd);
    return ok;
}

static bool add_opened(struct gdal_files *files, const char *name, const char *path,
                       struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (fd < 0) {
        return FAIL_ERRNO(err, "cannot open %s", path);
    }
    bool ok = gdal_files_add(files, name, fd, err);
    close(fd);
    return ok;
}

static char *with_ending(const char *path, const char *ending)
{
    const char *dot = strrchr(path, '.');
    size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);

    return text_format("%.*s.%s", (int)stem, path, ending);
}

bool gdal_files_add_sidecars(struct gdal_files *files, const char *path, struct error *err)
{
    static const char *const endings[][2] = {
        { "shx", "SHX" }, { "dbf", "DBF" }, { "prj", "PRJ" }, { "cpg", "CPG" }, { "tfw", "TFW" },
    };
    bool ok = true;

    for (size_t i = 0; ok && i < COUNT_OF(endings); i++) {
        bool is_found = false;
        for (size_t spelling = 0; !is_found && spelling < 2; spelling++) {
            char *sidecar = with_ending(path, endings[i][spelling]);
            char *name = with_ending(files->names[0], endings[i][0]);
            is_found = strcmp(sidecar, path) != 0 && access(sidecar, F_OK) == 0;
            ok = !is_found || add_opened(files, name, sidecar, err);
            free(name);
            free(sidecar);
        }
    }
    return ok;
}

bool gdal_files_add_path(struct gdal_files *files, const char *path, struct error *err)
{
    return add_opened(files, path, path, err) && gdal_files_add_sidecars(files, path, err);
}

void gdal_files_close(struct gdal_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        free(files->names[i]);
        close(files->fds[i]);
    }
    *files = (struct gdal_files){ 0 };
}

json_t *gdal_call(const char *job, const struct gdal_files *files, json_t *options,
                  struct error *err)
{
    const char *const arguments[] = { "bandada-gdal", NULL };
    const struct program_call call = { arguments, "unreadable_file", .files = files->fds,
                                       .file_count = files->count };
    json_t *names = json_array();

    for (size_t i = 0; i < files->count; i++) {
        json_array_append_new(names, json_string(files->names[i]));
    }
    json_t *request = json_pack("{s:s, s:o, s:o*}", "job", job, "files", names, "options", options);
    json_t *reply = program_call(&call, request, err);
    json_decref(request);
    return reply;
}

json_t *gdal_call_on_bytes(const char *job, const char *name, const void *bytes, size_t length,
                           json_t *options, struct error *err)
{
    struct gdal_files files = { 0 };

    if (!gdal_files_add_bytes(&files, name, bytes, length, err)) {
        json_decref(options);
        return NULL;
    }
    json_t *reply = gdal_call(job, &files, options, err);
    gdal_files_close(&files);
    return reply;
}
